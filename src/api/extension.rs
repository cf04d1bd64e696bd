//! What Arrow's extension types mean. The C Data Interface and the `arrow` feature both go by this.
//!
//! An extension type gives its storage a meaning of its own, whose order and equality may differ. So one that isn't
//! listed here is refused.

use crate::call::{Call, Result, fail};
use crate::column::Type;

/// The keys of a field's metadata that make it an extension type.
pub const NAME_KEY: &str = "ARROW:extension:name";
pub const METADATA_KEY: &str = "ARROW:extension:metadata";

/// A bit for each value of a byte, set for all but 0. As a dictionary, it reads `arrow.bool8` in place.
pub static BYTE_IS_TRUE: [u8; 32] = {
    let mut bits = [0xff; 32];
    bits[0] = 0xfe;
    bits
};

#[derive(Clone, Copy)]
pub struct Extension<'a> {
    pub name: &'a [u8],
    pub metadata: &'a [u8],
}

/// What the values of an array are without its extension type.
#[derive(Clone, Copy)]
pub struct Stored {
    pub ty: Type,
    /// The bytes of a fixed-size binary.
    pub fixed_width: Option<usize>,
    /// Whether they are a dictionary's entries or the values of runs.
    pub is_entries: bool,
}

/// How to read an extension type's storage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    AsStored,
    /// Each byte is a code into [`BYTE_IS_TRUE`].
    Bool8,
    /// Each 16 bytes are an integer of this type.
    Integer(Type),
}

impl Extension<'_> {
    pub fn reading(&self, cx: &Call, storage: Stored) -> Result<Reading> {
        let name = self.name.escape_ascii();
        if storage.ty == Type::Null {
            return Ok(Reading::AsStored);
        }
        let is_16_bytes = storage.fixed_width == Some(16);
        let holds_integer = is_16_bytes && cfg!(target_endian = "little");
        let (reading, fits) = match (self.name, self.duckdb_type()) {
            (b"", _) => (Reading::AsStored, true),
            (b"arrow.uuid", _) => (Reading::AsStored, is_16_bytes),
            (b"arrow.json", _) => (Reading::AsStored, storage.ty == Type::Bytes),
            (b"arrow.bool8", _) if storage.is_entries => {
                fail!(cx, Unsupported, "the extension type {name} is not supported in a dictionary or in runs")
            }
            (b"arrow.bool8", _) => (Reading::Bool8, storage.ty == Type::I8),
            (_, Some(b"hugeint")) => (Reading::Integer(Type::I128), holds_integer),
            (_, Some(b"uhugeint")) => (Reading::Integer(Type::U128), holds_integer),
            (b"arrow.opaque", _) => {
                let [vendor, type_name] = ["vendor_name", "type_name"].map(|key| self.member(key).unwrap_or(b"?"));
                let vendor = vendor.escape_ascii();
                let type_name = type_name.escape_ascii();
                fail!(cx, Unsupported, "the order of the extension type {name} ({vendor}'s {type_name}) is not known")
            }
            _ => fail!(cx, Unsupported, "the order of the extension type {name} is not known"),
        };
        if !fits {
            fail!(cx, Unsupported, "the extension type {name} is not supported with this storage type");
        }
        Ok(reading)
    }

    /// DuckDB's name for a type of its own. It exports those as `arrow.opaque`, and before 1.2 as `duckdb.` types.
    fn duckdb_type(&self) -> Option<&[u8]> {
        if self.name == b"arrow.opaque" && self.member("vendor_name") == Some(b"DuckDB") {
            return self.member("type_name");
        }
        self.name.strip_prefix(b"duckdb.")
    }

    /// A member of the metadata, if that is a JSON object whose members up to this one are strings without escapes.
    /// Any other form ends in a refusal, so this need not be a whole parser, which would allocate.
    fn member(&self, key: &str) -> Option<&[u8]> {
        let mut rest = self.metadata;
        let mut separator = b'{';
        loop {
            let name = take_string(&mut rest, separator)?;
            let value = take_string(&mut rest, b':')?;
            if name == key.as_bytes() {
                return Some(value);
            }
            separator = b',';
        }
    }
}

/// Takes `separator` and a quoted string from the front of `text`.
fn take_string<'a>(text: &mut &'a [u8], separator: u8) -> Option<&'a [u8]> {
    let quoted = text.trim_ascii_start().strip_prefix(&[separator])?.trim_ascii_start().strip_prefix(b"\"")?;
    let (string, rest) = quoted.split_at(memchr::memchr2(b'"', b'\\', quoted)?);
    *text = rest.strip_prefix(b"\"")?;
    Some(string)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn type_name(metadata: &str) -> Option<Vec<u8>> {
        Extension { name: b"arrow.opaque", metadata: metadata.as_bytes() }.duckdb_type().map(<[u8]>::to_vec)
    }

    #[test]
    fn members_may_come_in_any_order_and_with_spaces() {
        for metadata in [
            r#"{"type_name":"hugeint","vendor_name":"DuckDB"}"#,
            " {\n\"vendor_name\" : \"DuckDB\", \"note\": \"type_name\", \"type_name\": \"hugeint\" }",
        ] {
            assert_eq!(type_name(metadata), Some(b"hugeint".to_vec()), "{metadata}");
        }
    }

    #[test]
    fn other_vendors_and_other_forms_are_not_recognised() {
        for metadata in [
            "",
            r#"{"type_name":"hugeint","vendor_name":"MonetDB"}"#,
            r#"{"type_name":"hugeint"}"#,
            r#"{"inner":{"type_name":"hugeint","vendor_name":"DuckDB"}}"#,
            r#"{"note":"\",\"type_name\":\"hugeint","vendor_name":"DuckDB"}"#,
            r#"{"vendor_name":"DuckDB","type_name":"hugeint"#,
        ] {
            assert_eq!(type_name(metadata), None, "{metadata}");
        }
    }
}
