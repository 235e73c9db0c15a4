import gc

from dcse_dist.runtime.garbage import seldom_collecting


def test_the_collector_is_left_as_it_was_when_two_threads_overlap():
    usual = gc.get_threshold()
    first, second = seldom_collecting(), seldom_collecting()
    first.__enter__()
    second.__enter__()
    assert gc.get_threshold()[0] > usual[0]
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.get_threshold() == usual
