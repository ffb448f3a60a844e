import tracemalloc

import numpy as np
import pandas as pd
import pytest

import hedgerow as hr

TABLE = np.random.default_rng(0).integers(0, 9, (6, 4)).astype(float)


def misaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


FORMS = {
    "list": lambda a: a.tolist(),
    "list of int": lambda a: a.astype(int).tolist(),
    "int64": lambda a: a.astype(np.int64),
    "int32": lambda a: a.astype(np.int32),
    "float32": lambda a: a.astype(np.float32),
    "big-endian": lambda a: a.astype(">f8"),
    "object": lambda a: a.astype(object),
    "strided": lambda a: np.repeat(a, 2, axis=0)[::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "transposed": lambda a: a.T.copy().T,
    "misaligned": misaligned,
    "packed field": lambda a: np.rec.fromarrays([a.astype("i1"), a]).view(np.ndarray)["f1"],
    "pandas": lambda a: pd.DataFrame(a) if a.ndim == 2 else pd.Series(a, index=[3, 2, 1, 0]),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_same_result(form):
    sets = hr.MSet(4, 2)
    assert np.array_equal(sets.project(form(TABLE[0])), sets.project(TABLE[0]))
    ours, plain = (hr.compare(sets, ["auto"], table) for table in (form(TABLE), TABLE))
    assert np.array_equal(ours.loss, plain.loss)
    rows = TABLE > 4
    assert np.array_equal(
        hr.Explicit(form(rows * 1.0)).argmin(-TABLE[0]), hr.Explicit(rows).argmin(-TABLE[0])
    )


@pytest.mark.parametrize(
    "cost",
    [
        [1j, 2],
        ["1", "2"],
        [None, 1],
        [10**400, 1],
        [[1.0, 2.0]],
        [1.0],
        [],
        1.0,
        {0: 1.0, 1: 2.0},
        np.array([1, 2], "datetime64[D]"),
        np.ma.array([1.0, 2.0], mask=[True, False]),
    ],
    ids=lambda cost: repr(cost)[:20],
)
def test_what_is_not_a_vector_of_numbers_is_refused(cost):
    with pytest.raises(ValueError):
        hr.Simplex(2).argmin(cost)


def test_numpy_copies_no_contiguous_floats():
    def peak(call, array):
        tracemalloc.start()
        call(array)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    experts, table = hr.Simplex(100_000), np.ones((2, 100_000))
    for call, array in [
        (experts.argmin, table[0]),
        (hr.Learner(experts).update, table[0]),
        (lambda losses: hr.compare(experts, ["leader"], losses), table),
    ]:
        assert peak(call, array) < array.nbytes / 10 < peak(call, array.astype(np.int32))


@pytest.mark.parametrize(
    ("losses", "message"),
    [
        ([np.ma.masked_equal([1.0, -999], -999)] * 3, "masked"),
        (np.array([["1.200", 950], ["1.300", 980]], dtype=object), "text"),
    ],
)
def test_masks_and_text_inside_a_table_are_refused(losses, message):
    with pytest.raises(ValueError, match=message):
        hr.compare(hr.Simplex(2), ["leader"], losses)


def test_a_write_to_the_table_during_a_comparison_changes_nothing():
    table = TABLE.copy()

    class Overwriter:
        def decide(self):
            return [0]

        def update(self, losses):
            table[:] = 0

    result = hr.compare(hr.Simplex(4), [Overwriter(), "leader"], table)
    undisturbed = hr.compare(hr.Simplex(4), [Overwriter(), "leader"], TABLE)
    assert not table.any()
    assert np.array_equal(result.loss, undisturbed.loss)


def test_a_write_to_a_vector_during_an_update_changes_nothing():
    def marginals_after_update(overwrite):
        losses = np.zeros(4)

        def argmin(cost):
            if overwrite:
                losses[:] = 0
            return [np.argmin(cost)]

        learner = hr.Learner(hr.Oracle(4, argmin, m=1), "auto")
        losses[:] = [3, 1, 4, 2]
        learner.update(losses)
        assert losses.any() != overwrite
        return learner.marginals().tolist()

    assert marginals_after_update(overwrite=True) == marginals_after_update(overwrite=False)


def test_an_oracle_that_maximizes_is_refused():
    with pytest.raises(ValueError, match="least cost"):
        hr.Oracle(4, lambda cost: np.argsort(-cost)[:2], m=2)


def test_a_column_of_dates_is_named():
    frame = pd.DataFrame(TABLE).assign(day=pd.date_range("2024-01-01", periods=6))
    with pytest.raises(ValueError, match="'day' holds dates"):
        hr.compare(hr.Simplex(4), ["leader"], frame)
