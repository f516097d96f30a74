from hodman_features.builder.model.progress import FetchMeter


def test_errands_that_drop_half_as_much_as_they_fetch_count_double():
    meter = FetchMeter()
    for _ in range(100):
        meter.note(10, 2)
        meter.note(10, -1)

    assert 19 < meter.seconds_a_drop < 23


def test_one_long_way_does_not_set_the_pace():
    meter = FetchMeter()
    meter.note(60, 1)

    assert meter.seconds_a_drop < 15
