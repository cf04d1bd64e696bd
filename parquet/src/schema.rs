//! A file's Arrow schema, and the fields that a filter can test.

use crate::error::{Result, fail};
use crate::leaf::{Conversion, Leaf};
use arrow_array::ArrayRef;
use arrow_schema::{DataType, Field, FieldRef, Fields, TimeUnit};
use bitsieve::api::{Resolution, Type, Unit};
use parquet::basic::{ConvertedType, Repetition, Type as Physical};
use parquet::schema::types::{SchemaDescriptor, Type as Node, TypePtr};
use std::ops::Range;
use std::sync::Arc;

/// A field that a filter can test: a column, a field of a struct at any depth, or a constant.
#[derive(Clone, Debug)]
pub struct Input {
    pub path: Vec<String>,
    pub data_type: DataType,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Leaf(Arc<Leaf>),
    /// A struct, a list or a map, made of these leaves. Only its nulls can be tested.
    Nested(Range<usize>),
    /// One value, for every row.
    Constant(ArrayRef),
}

impl Input {
    /// The leaves that store it.
    pub fn leaves(&self) -> Range<usize> {
        match &self.origin {
            Origin::Leaf(leaf) => leaf.index..leaf.index + 1,
            Origin::Nested(leaves) => leaves.clone(),
            Origin::Constant(_) => 0..0,
        }
    }

    /// The type of its values, under any dictionary.
    pub fn value_type(&self) -> &DataType {
        match &self.data_type {
            DataType::Dictionary(_, values) => values,
            other => other,
        }
    }

    /// What a filter declares it as.
    pub fn core_type(&self) -> (Type, Option<Unit>) {
        use DataType::*;
        let stored = match (&self.origin, self.value_type()) {
            (Origin::Leaf(leaf), _) => leaf.ty,
            (Origin::Constant(_), Int32 | Date32) => Type::I32,
            (Origin::Constant(_), Int64) => Type::I64,
            (Origin::Constant(_), Utf8 | Utf8View) => Type::Bytes,
            _ => return (Type::Any, None),
        };
        let is_int96 =
            matches!(&self.origin, Origin::Leaf(leaf) if leaf.conversion == Some(Conversion::Int96ToMicroseconds));
        let resolution = |unit: &TimeUnit| match unit {
            _ if is_int96 => Resolution::Microseconds,
            TimeUnit::Second => Resolution::Seconds,
            TimeUnit::Millisecond => Resolution::Milliseconds,
            TimeUnit::Microsecond => Resolution::Microseconds,
            TimeUnit::Nanosecond => Resolution::Nanoseconds,
        };
        let unit = match self.value_type() {
            integer if integer.is_integer() => Unit::Decimal(0),
            Decimal32(_, scale) | Decimal64(_, scale) | Decimal128(_, scale) | Decimal256(_, scale) => match stored {
                Type::Bytes => return (Type::Any, None),
                _ => Unit::Decimal((*scale).into()),
            },
            Date64 if stored == Type::I64 => Unit::DateMilliseconds,
            Date32 | Date64 => Unit::Date,
            Time32(unit) | Time64(unit) => Unit::Time(resolution(unit)),
            Timestamp(unit, None) => Unit::Timestamp(resolution(unit)),
            Timestamp(unit, Some(_)) => Unit::ZonedTimestamp(resolution(unit)),
            Duration(unit) => Unit::Duration(resolution(unit)),
            Null | Interval(_) => return (Type::Any, None),
            _ => return (stored, None),
        };
        (stored, Some(unit))
    }
}

/// The inputs of a file, and the input of each of its top-level fields. An input that is a leaf has the leaf's index.
/// The leaves within lists and maps are `None`.
pub fn inputs(root: &Node, fields: &Fields, leaves: &[Arc<Leaf>]) -> Result<(Vec<Option<Input>>, Vec<usize>)> {
    let mut walk = Walk { leaves, inputs: vec![None; leaves.len()] };
    let top_level = walk.children(root, fields, &[], 0)?;
    Ok((walk.inputs, top_level))
}

struct Walk<'a> {
    leaves: &'a [Arc<Leaf>],
    inputs: Vec<Option<Input>>,
}

impl Walk<'_> {
    fn children(&mut self, group: &Node, fields: &Fields, path: &[String], mut leaf: usize) -> Result<Vec<usize>> {
        // A group with no leaves has no Arrow field.
        let nodes: Vec<_> = group.get_fields().iter().filter(|node| count_leaves(node) != 0).collect();
        if nodes.len() != fields.len() {
            fail!(Data, "the group {} has {} fields, but {} in Arrow", group.name(), nodes.len(), fields.len());
        }
        let mut indexes = Vec::new();
        for (node, field) in nodes.into_iter().zip(fields) {
            let path = [path, std::slice::from_ref(field.name())].concat();
            let leaves = leaf..leaf + count_leaves(node);
            leaf = leaves.end;
            let is_repeated = node.get_basic_info().repetition() == Repetition::REPEATED;
            let data_type = field.data_type().clone();
            if node.is_primitive() && !is_repeated {
                let origin = Origin::Leaf(self.leaves[leaves.start].clone());
                self.inputs[leaves.start] = Some(Input { path, data_type, origin });
                indexes.push(leaves.start);
                continue;
            }
            if let DataType::Struct(children) = &data_type {
                self.children(node, children, &path, leaves.start)?;
            }
            indexes.push(self.inputs.len());
            self.inputs.push(Some(Input { path, data_type, origin: Origin::Nested(leaves) }));
        }
        Ok(indexes)
    }
}

fn count_leaves(node: &Node) -> usize {
    if node.is_primitive() { 1 } else { node.get_fields().iter().map(|child| count_leaves(child)).sum() }
}

/// The same field, with `change` made to the type of each leaf.
pub fn map_leaves(field: &Field, change: &mut dyn FnMut(&DataType) -> DataType) -> FieldRef {
    use DataType::*;
    let data_type = match field.data_type() {
        Struct(fields) => Struct(fields.iter().map(|field| map_leaves(field, change)).collect()),
        List(item) => List(map_leaves(item, change)),
        LargeList(item) => LargeList(map_leaves(item, change)),
        ListView(item) => ListView(map_leaves(item, change)),
        LargeListView(item) => LargeListView(map_leaves(item, change)),
        FixedSizeList(item, size) => FixedSizeList(map_leaves(item, change), *size),
        Map(entries, is_sorted) => Map(map_leaves(entries, change), *is_sorted),
        leaf => change(leaf),
    };
    Arc::new(field.clone().with_data_type(data_type))
}

/// The same schema with no logical types on its leaves, but for decimals of a fixed length.
pub fn as_stored(schema: &SchemaDescriptor) -> Result<SchemaDescriptor> {
    fn stripped(node: &TypePtr) -> Result<TypePtr> {
        Ok(Arc::new(match &**node {
            Node::GroupType { basic_info, fields } => Node::GroupType {
                basic_info: basic_info.clone(),
                fields: fields.iter().map(stripped).collect::<Result<_>>()?,
            },
            Node::PrimitiveType {
                basic_info,
                physical_type: Physical::FIXED_LEN_BYTE_ARRAY,
                type_length: ..=16,
                ..
            } if basic_info.converted_type() == ConvertedType::DECIMAL => {
                return Ok(node.clone());
            }
            Node::PrimitiveType { basic_info, physical_type, type_length, .. } => {
                Node::primitive_type_builder(basic_info.name(), *physical_type)
                    .with_repetition(basic_info.repetition())
                    .with_length(*type_length)
                    .with_id(basic_info.has_id().then(|| basic_info.id()))
                    .build()?
            }
        }))
    }
    Ok(SchemaDescriptor::new(stripped(&schema.root_schema_ptr())?))
}
