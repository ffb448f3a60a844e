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

/// An array of f64 in row-major order. It is the caller's own memory if that has this form.
pub struct Array<'py, D: Dimension>(PyReadonlyArray<'py, f64, D>);

pub type Matrix<'py> = Array<'py, Ix2>;

impl<'py, D: Dimension> FromPyObject<'_, 'py> for Array<'py, D> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Some(array) = Self::in_place(object) {
            return Ok(array);
        }
        let arrays = object.py().import("hedgerow._arrays")?;
        Ok(Self(arrays.call_method1("as_floats", (object, D::NDIM))?.extract()?))
    }
}

impl<'py, D: Dimension> Array<'py, D> {
    fn in_place(object: Borrowed<'_, 'py, PyAny>) -> Option<Self> {
        // A subclass, such as a masked array, may mean something other than its memory.
        let array = object.cast_exact::<PyArray<f64, D>>().ok()?;
        (array.is_c_contiguous() && array.is_aligned())
            .then(|| array.try_readonly().ok().map(Self))?
    }

    pub fn values(&self) -> PyResult<&[f64]> {
        self.0.as_slice().map_err(invalid)
    }
}

impl Matrix<'_> {
    pub fn columns(&self) -> usize {
        self.0.shape()[1]
    }
}

/// A vector. The common forms that need a copy get it here, since NumPy takes microseconds.
pub enum Vector<'py> {
    Array(Array<'py, Ix1>),
    Copied(Vec<f64>),
}

impl<'py> FromPyObject<'_, 'py> for Vector<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if let Some(array) = Array::in_place(object) {
            return Ok(Self::Array(array));
        }
        let copied = (object.cast::<PyList>().ok())
            .and_then(|list| list.iter().map(|item| number(&item)).collect())
            .or_else(|| copy(object, |value: f64| value))
            .or_else(|| copy(object, |value: f32| value.into()))
            .or_else(|| copy(object, |value: i64| value as f64));
        copied.map_or_else(|| object.extract().map(Self::Array), |values| Ok(Self::Copied(values)))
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

    pub fn values(&self) -> PyResult<&[f64]> {
        match self {
            Self::Array(array) => array.values(),
            Self::Copied(values) => Ok(values),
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
