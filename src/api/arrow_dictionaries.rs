//! Ids for the dictionaries of arrow-rs's arrays, which have none of their own.

use arrow_array::Array;
use arrow_data::ArrayData;
use std::collections::BTreeMap;

/// Far from the counters and addresses that a caller may use as ids with the same evaluator.
const FIRST_ID: u64 = 0xa77 << 52;

/// Arrow's buffers are immutable, so while a dictionary is held, one at the same addresses has the same entries.
#[derive(Default)]
pub(super) struct ArrowDictionaries {
    last_of_column: BTreeMap<usize, (ArrayData, u64)>,
    ids_given: u64,
}

impl ArrowDictionaries {
    pub(super) fn id(&mut self, column: usize, entries: &dyn Array) -> u64 {
        let entries = entries.to_data();
        if let Some((last, id)) = self.last_of_column.get(&column)
            && last.ptr_eq(&entries)
        {
            return *id;
        }
        let id = FIRST_ID + self.ids_given;
        self.ids_given += 1;
        self.last_of_column.insert(column, (entries, id));
        id
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use arrow_array::StringArray;

    #[test]
    fn an_id_lasts_while_the_memory_is_the_same() {
        let mut dictionaries = ArrowDictionaries::default();
        let entries = StringArray::from(vec!["a", "b"]);
        let id = dictionaries.id(3, &entries);
        assert_eq!(dictionaries.id(3, &entries.clone()), id);
        assert_ne!(dictionaries.id(3, &entries.slice(1, 1)), id);
    }
}
