import random

import numpy as np
import pytest

from strips_planner.motion.timing import Timing

SPEEDS, ACCELERATION = np.array([1.0, 2.0, 1.5]), 5.0


def curve(seed):
    share = np.linspace(0, 1, 60)[:, None]
    rates, phases = np.random.default_rng(seed).uniform(1, 5, (2, 3))
    return np.sin(share * rates + phases)


def drive(timing, stops):
    """Positions each millisecond, as a controller that is sent each new trajectory would have."""
    parts, now = [], 0.0
    for stop, lapse in stops:
        trajectory = timing.run_to(max(stop, timing.earliest_stop(now)), now)
        assert np.all(np.diff(trajectory.times) > 0)
        assert not trajectory.velocities[-1].any()
        parts.append(trajectory.sample(now + np.arange(lapse) / 1000)[0])
        now += lapse / 1000
    return np.vstack(parts)


@pytest.mark.parametrize("seed", range(20))
def test_motion_keeps_within_the_limits_however_the_stop_is_moved(seed):
    chance, path = random.Random(seed), curve(seed)
    stops = sorted(chance.sample(range(1, 59), 6))
    timing = Timing("arm", path, SPEEDS, ACCELERATION)
    positions = drive(timing, [(stop, chance.randint(20, 600)) for stop in stops] + [(59, 9000)])
    assert np.all(np.abs(np.diff(positions, axis=0)) * 1e3 <= SPEEDS * 1.02)
    assert np.abs(np.diff(positions, 2, axis=0)).max() * 1e6 <= ACCELERATION * 1.1
    assert positions[-1] == pytest.approx(path[-1])


def test_a_long_move_reaches_the_speed_limit():
    path = np.linspace([0, 0, 0], [3, 0, 0], 100)
    timing = Timing("arm", path, SPEEDS, ACCELERATION)
    timing.run_to(99, 0.0)
    assert timing.end == pytest.approx(3 / 1 + 1 / ACCELERATION, rel=0.01)


def test_braking_takes_no_more_room_than_the_acceleration_needs():
    path = np.linspace([0, 0, 0], [3, 0, 0], 301)
    positions = drive(Timing("arm", path, SPEEDS, ACCELERATION), [(300, 1000), (0, 1000)])
    assert 0.1 <= positions[-1, 0] - positions[1000, 0] <= 0.17
    assert np.abs(np.diff(positions, 2, axis=0)).max() * 1e6 <= ACCELERATION * 1.1
