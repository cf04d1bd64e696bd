//! Between arrow-rs and Vortex arrays. Inputs aren't copied, so both read the same addresses.

use std::sync::{Arc, LazyLock};

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array as _, BooleanArray, GenericStringArray, OffsetSizeTrait};
use arrow_buffer::{BooleanBuffer, NullBuffer};
use arrow_schema::DataType;
use vortex_array::arrays::{BoolArray, DecimalArray, DictArray, PrimitiveArray, VarBinArray, VarBinViewArray};
use vortex_array::dtype::{DType, DecimalDType, NativePType, PType};
use vortex_array::scalar::Scalar;
use vortex_array::validity::Validity;
use vortex_array::{ArrayRef, ExecutionCtx, IntoArray, VortexSessionExecute};
use vortex_buffer::{BitBuffer, Buffer, ByteBuffer};
use vortex_session::VortexSession;

pub fn context() -> ExecutionCtx {
    static SESSION: LazyLock<VortexSession> = LazyLock::new(|| {
        let session = vortex_array::array_session();
        vortex_array::initialize(&session);
        session
    });
    SESSION.create_execution_ctx()
}

pub fn scalar(constant: &arrow_array::ArrayRef) -> Scalar {
    import(constant).execute_scalar(0, &mut context()).unwrap()
}

pub fn import(array: &arrow_array::ArrayRef) -> ArrayRef {
    let validity = match array.nulls() {
        None => Validity::NonNullable,
        Some(nulls) if nulls.null_count() == 0 => Validity::AllValid,
        Some(nulls) => Validity::from(bits(nulls.inner())),
    };
    macro_rules! numbers {
        ($native:ty) => {
            PrimitiveArray::new(share::<$native>(&array.to_data().buffers()[0]), validity).into_array()
        };
    }
    match array.data_type() {
        DataType::Boolean => BoolArray::new(bits(array.as_boolean().values()), validity).into_array(),
        DataType::Int8 => numbers!(i8),
        DataType::Int16 => numbers!(i16),
        DataType::Int32 => numbers!(i32),
        DataType::Int64 => numbers!(i64),
        DataType::UInt8 => numbers!(u8),
        DataType::UInt16 => numbers!(u16),
        DataType::UInt32 => numbers!(u32),
        DataType::UInt64 => numbers!(u64),
        DataType::Float32 => numbers!(f32),
        DataType::Float64 => numbers!(f64),
        DataType::Decimal128(precision, scale) => {
            let values = share::<i128>(&array.to_data().buffers()[0]);
            DecimalArray::new(values, DecimalDType::new(*precision, *scale), validity).into_array()
        }
        DataType::Utf8 => offsets(array.as_string::<i32>(), validity),
        DataType::LargeUtf8 => offsets(array.as_string::<i64>(), validity),
        DataType::Utf8View => {
            let strings = array.as_string_view();
            let buffers = strings.data_buffers().iter().map(share).collect();
            let (views, dtype) = (share(strings.views().inner()), DType::Utf8(validity.nullability()));
            VarBinViewArray::try_new(views, buffers, dtype, validity, &mut context()).unwrap().into_array()
        }
        DataType::Dictionary(..) => {
            let dictionary = array.as_dictionary::<Int32Type>();
            let codes = PrimitiveArray::new(share::<u32>(dictionary.keys().values().inner()), validity);
            DictArray::new(codes.into_array(), import(dictionary.values())).into_array()
        }
        other => panic!("no case gives {other} to Vortex"),
    }
}

/// An executed result, copied so that it can be compared with the other contenders'.
pub fn export(result: ArrayRef, validity: Validity) -> arrow_array::ArrayRef {
    let context = &mut context();
    let valid = validity.execute_mask(result.len(), context).unwrap();
    let nulls = Some(valid.iter().collect::<NullBuffer>());
    if result.dtype().is_boolean() {
        let values = result.execute::<BoolArray>(context).unwrap().into_bit_buffer();
        return Arc::new(BooleanArray::new(values.iter().collect(), nulls));
    }
    let result = result.execute::<PrimitiveArray>(context).unwrap();
    macro_rules! numbers {
        ($arrow:ty) => {
            Arc::new(arrow_array::PrimitiveArray::<$arrow>::new(result.as_slice().to_vec().into(), nulls))
        };
    }
    match result.dtype().as_ptype() {
        PType::I16 => numbers!(Int16Type),
        PType::I32 => numbers!(Int32Type),
        PType::I64 => numbers!(Int64Type),
        PType::U64 => numbers!(UInt64Type),
        PType::F64 => numbers!(Float64Type),
        other => panic!("no case has a result of type {other}"),
    }
}

fn offsets<O: OffsetSizeTrait + NativePType>(strings: &GenericStringArray<O>, validity: Validity) -> ArrayRef {
    let offsets = share::<O>(strings.offsets().inner().inner());
    let offsets = PrimitiveArray::new(offsets, Validity::NonNullable).into_array();
    let dtype = DType::Utf8(validity.nullability());
    VarBinArray::new(offsets, share(strings.values()), dtype, validity, &mut context()).into_array()
}

fn bits(bits: &BooleanBuffer) -> BitBuffer {
    BitBuffer::new_with_offset(share(bits.inner()), bits.len(), bits.offset())
}

fn share<T>(buffer: &arrow_buffer::Buffer) -> Buffer<T> {
    struct Owner(arrow_buffer::Buffer);
    impl AsRef<[u8]> for Owner {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }
    Buffer::from_byte_buffer(ByteBuffer::from(bytes::Bytes::from_owner(Owner(buffer.clone()))))
}
