"""What `scripts/ros-wheels` mends. The race that shows the fault is too rare to wait for."""

import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

FAST_DDS = Path(sys.prefix, "lib/libfastrtps.so.2.14")


@pytest.mark.skipif(not FAST_DDS.exists(), reason="needs the Jazzy wheels")
def test_a_wait_whose_deadline_has_overflowed_gives_up_its_lock_and_can_be_woken():
    assert b"patient_wait\0" in FAST_DDS.read_bytes()
    system, mended = ctypes.CDLL(None), ctypes.CDLL(FAST_DDS.with_name("libpatient_wait.so"))
    change, lock = ctypes.create_string_buffer(64), ctypes.create_string_buffer(64)

    def wake():
        system.pthread_mutex_lock(lock)
        system.pthread_cond_signal(change)
        system.pthread_mutex_unlock(lock)

    with ThreadPoolExecutor() as pool:
        system.pthread_mutex_lock(lock)
        pool.submit(wake)
        error = mended.patient_wait(change, lock, (ctypes.c_long * 2)(-7_000_000_000, -1))
        system.pthread_mutex_unlock(lock)
    assert error == 0
