"""A short version of the shift benchmark, with misfortunes four times as often."""


def test_a_shift_reaches_every_reachable_order_and_believes_only_the_truth(generators):
    shift = generators("shift")
    tally, _ = shift.day(orders=20, hours=0.15, seed=3, pace=4.0)
    assert shift.is_sound(tally), tally
    assert tally["reached"] + tally["unreachable, and aborted"] == 20
    assert tally["misfortunes"] > 40


def test_it_handles_more_orders_than_a_monitor_that_stops_for_each_replan(generators):
    shift = generators("shift")
    ours = shift.orders_an_hour(hours=0.1, backlog=6)
    with shift.stopping_for_each_replan():
        assert ours >= 1.5 * shift.orders_an_hour(hours=0.1, backlog=6)
