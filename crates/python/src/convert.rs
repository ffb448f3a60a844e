//! Numbers and arrays, in and out.

use numpy::ndarray::Dimension;
use numpy::prelude::*;
use numpy::{Element, Ix1, Ix2, PyArray, PyArray1, PyReadonlyArray};
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList};

use crate::error::invalid;

pub type Floats<'py> = Bound<'py, PyArray1<f64>>;
pub type Indices<'py> = Bound<'py, PyArray1<isize>>;

/// A count, index or seed. One that is negative or too large is a `ValueError`.
#[derive(Clone, Copy)]
pub struct Whole<T = usize>(pub T);

impl<'py, T: TryFrom<u64>> FromPyObject<'_, 'py> for Whole<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let refusal = || invalid(format!("{} is not a whole number from 0 to 2^64 - 1", *object));
        match object.extract::<u64>() {
            Ok(number) => T::try_from(number).map(Self).map_err(|_| refusal()),
            Err(error) if error.is_instance_of::<PyOverflowError>(object.py()) => Err(refusal()),
            Err(error) => Err(error),
        }
    }
}

// Python code can write to a caller's array while we read it: on another thread once the GIL is
// released, or in a callback. So we read a copy, unless the array has more entries than these.
/// A round may be only a few passes over its vector, so the copy must stay in the cache.
const LONGEST_COPIED_VECTOR: usize = 1 << 13;
/// A table is copied once for many rounds, so only its memory matters: 64 MiB.
const LARGEST_COPIED_TABLE: usize = 1 << 23;

/// Numbers in row-major order.
pub enum Array<'py, D: Dimension> {
    Copied(Vec<f64>),
    InPlace(PyReadonlyArray<'py, f64, D>),
}

type Plain<'py, D> = Bound<'py, PyArray<f64, D>>;

impl<'py, D: Dimension> Array<'py, D> {
    fn new(array: &Plain<'py, D>, most_copied: usize) -> PyResult<Self> {
        if array.len() <= most_copied {
            Ok(Self::Copied(array.to_vec().map_err(invalid)?))
        } else {
            Ok(Self::InPlace(array.try_readonly().map_err(invalid)?))
        }
    }

    pub fn values(&self) -> PyResult<&[f64]> {
        match self {
            Self::Copied(values) => Ok(values),
            Self::InPlace(array) => array.as_slice().map_err(invalid),
        }
    }
}

/// The object itself, if its memory is aligned f64 in row-major order.
fn as_plain<'py, D: Dimension>(object: Borrowed<'_, 'py, PyAny>) -> Option<Plain<'py, D>> {
    // A subclass, such as a masked array, may mean something other than its memory.
    let array = object.cast_exact::<PyArray<f64, D>>().ok()?;
    (array.is_c_contiguous() && array.is_aligned()).then(|| array.to_owned())
}

/// Has NumPy bring the object into that form.
fn to_plain<'py, D: Dimension>(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Plain<'py, D>> {
    let arrays = object.py().import("hedgerow._arrays")?;
    Ok(arrays.call_method1("as_floats", (object, D::NDIM))?.cast_into()?)
}

pub struct Matrix<'py> {
    entries: Array<'py, Ix2>,
    columns: usize,
}

impl<'py> FromPyObject<'_, 'py> for Matrix<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let array = as_plain(object).map_or_else(|| to_plain(object), Ok)?;
        Ok(Self { entries: Array::new(&array, LARGEST_COPIED_TABLE)?, columns: array.shape()[1] })
    }
}

impl Matrix<'_> {
    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn values(&self) -> PyResult<&[f64]> {
        self.entries.values()
    }
}

pub type Vector<'py> = Array<'py, Ix1>;

impl<'py> FromPyObject<'_, 'py> for Vector<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Some(array) = as_plain(object) {
            return Self::new(&array, LONGEST_COPIED_VECTOR);
        }
        // The other common forms are converted here, since NumPy takes microseconds.
        let copied = (object.cast::<PyList>().ok())
            .and_then(|list| list.iter().map(|item| number(&item)).collect())
            .or_else(|| copy(object, |value: f64| value))
            .or_else(|| copy(object, |value: f32| value.into()))
            .or_else(|| copy(object, |value: i64| value as f64));
        match copied {
            Some(values) => Ok(Self::Copied(values)),
            None => Self::new(&to_plain(object)?, LONGEST_COPIED_VECTOR),
        }
    }
}

/// The value of a `float` or an `int`.
pub fn number(object: &Bound<'_, PyAny>) -> Option<f64> {
    let plain = object.is_instance_of::<PyFloat>() || object.is_instance_of::<PyInt>();
    plain.then(|| object.extract().ok())?
}

fn copy<T: Element + Copy>(
    object: Borrowed<'_, '_, PyAny>,
    widen: fn(T) -> f64,
) -> Option<Vec<f64>> {
    let array = object.cast_exact::<PyArray1<T>>().ok().filter(|array| array.is_aligned())?;
    Some(array.try_readonly().ok()?.as_array().iter().copied().map(widen).collect())
}

impl<'py> Vector<'py> {
    /// Also takes a single number, as a vector of length 1.
    pub fn or_number(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyList>() || object.is_instance_of::<PyArray1<f64>>() {
            object.extract()
        } else {
            object.py().import("numpy")?.call_method1("atleast_1d", (object,))?.extract()
        }
    }
}

pub fn indices<'py>(py: Python<'py>, components: &[usize]) -> Indices<'py> {
    PyArray1::from_slice(py, &components.iter().map(|&i| i as isize).collect::<Vec<_>>())
}

/// The components that a user's code chose. They must be distinct and below `d`.
pub fn concept(answer: &Bound<'_, PyAny>, d: usize, chooser: &str) -> PyResult<Vec<usize>> {
    let refusal = || {
        invalid(format!(
            "{chooser} returned {answer:?}, but must return the distinct indices, below {d}, of \
             the components that it chooses"
        ))
    };
    let (mut components, mut taken) = (Vec::new(), vec![false; d]);
    for item in answer.try_iter().map_err(|_| refusal())? {
        let item = item?;
        let index =
            item.extract::<usize>().ok().filter(|&i| i < d && !item.is_instance_of::<PyBool>());
        let index = index.filter(|&i| !std::mem::replace(&mut taken[i], true));
        components.push(index.ok_or_else(refusal)?);
    }
    Ok(components)
}

/// The indices in any iterable, or a single one.
pub fn component_list(components: &Bound<'_, PyAny>) -> PyResult<Vec<usize>> {
    let index = |item: &Bound<'_, PyAny>| {
        if item.extract::<bool>().is_ok() {
            return Err(invalid(
                "components are indices, not a mask: pass numpy.flatnonzero(mask)",
            ));
        }
        Ok(item.extract::<Whole>()?.0)
    };
    match components.try_iter() {
        Ok(items) => items.map(|item| index(&item?)).collect(),
        Err(_) => Ok(vec![index(components)?]),
    }
}

/// The argument `old` of a remap.
pub fn old_indices(old: &Bound<'_, PyAny>) -> PyResult<Vec<Option<usize>>> {
    let refusal =
        || invalid("old must be a list with each component's old index, or None for a new one");
    if old.hasattr("keys")? && !old.hasattr("iloc")? || old.hasattr("isdisjoint")? {
        return Err(refusal());
    }
    let mut indices = Vec::new();
    for entry in old.try_iter()? {
        indices
            .push(entry?.extract::<Option<Whole>>().map_err(|_| refusal())?.map(|index| index.0));
    }
    Ok(indices)
}
