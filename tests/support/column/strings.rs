//! The string layouts. Bytes that belong to no live row are copies of other rows, which tempt a search.

use super::{Column, Layout};
use crate::support::memory::garbage;
use crate::support::rng::Rng;
use crate::support::value::{Value, native_bytes};

/// The longest string that a view holds inline.
pub const INLINE: usize = 12;

/// The bytes of each row, or `None` where the descriptor may hold garbage.
type Rows<'a> = [Option<&'a [u8]>];

/// Part of some row.
fn decoy<'a>(rng: &mut Rng, values: &'a [Value]) -> &'a [u8] {
    let bytes = values.get(rng.below(values.len().max(1))).and_then(Value::bytes).unwrap_or(b"");
    let rest = &bytes[rng.up_to(&[0, bytes.len()])..];
    &rest[..rest.len().min(200)]
}

impl Column {
    pub(super) fn lay_strings(&mut self, rng: &mut Rng, values: &[Value], live: &[bool]) {
        let layout = self.shape.layout;
        let mut bulk = rng.fork();
        // Wild rows send a block down the careful path, so often leave them tame.
        let style = rng.below(3);
        let mut stand_in = |own| match style {
            0 => Some(&b""[..]),
            1 => Option::or(own, Some(decoy(&mut bulk, values))),
            _ => None,
        };
        let row = |(value, &live)| Value::bytes(value).filter(|_| live).or_else(|| stand_in(Value::bytes(value)));
        let rows: Vec<_> = values.iter().zip(live).map(row).collect();
        self.raw.offset = rng.up_to(&[0, 3, 70]);
        match layout {
            Layout::Flat => self.lay_fixed(rng, values, &rows),
            Layout::Offsets32 => self.lay_offsets(rng, values, &rows, 4),
            Layout::Offsets64 => self.lay_offsets(rng, values, &rows, 8),
            Layout::Spans => self.lay_spans(rng, values, &rows),
            _ => self.lay_views(rng, values, &rows),
        }
    }

    fn lay_fixed(&mut self, rng: &mut Rng, values: &[Value], rows: &Rows) {
        let width = values.iter().find_map(Value::bytes).map_or(3, <[u8]>::len);
        let mut bytes = Vec::new();
        for row in rows {
            bytes.extend(row.unwrap_or(b"").iter().chain(std::iter::repeat(&b'a')).take(width));
        }
        self.raw.width = width as u32;
        self.raw.values = self.keep_sliced(rng, &bytes, width);
    }

    fn lay_offsets(&mut self, rng: &mut Rng, values: &[Value], rows: &Rows, size: usize) {
        let mut bulk = rng.fork();
        let mut data = rng.pick(&[&[], decoy(&mut bulk, values)]).to_vec();
        let mut offsets: Vec<u8> = native_bytes(data.len() as u128, size).collect();
        for row in rows {
            data.extend_from_slice(row.unwrap_or_else(|| decoy(&mut bulk, values)));
            offsets.extend(native_bytes(data.len() as u128, size));
        }
        data.extend_from_slice(rng.pick(&[&[], decoy(&mut bulk, values)]));
        self.lay_data(rng, &data);
        self.raw.values = self.keep_sliced(rng, &offsets, size);
    }

    fn lay_spans(&mut self, rng: &mut Rng, values: &[Value], rows: &Rows) {
        let heap = Heap::new(rng, values, rows, 1);
        let mut bulk = rng.fork();
        let end = heap.buffers[0].len() as i32;
        let mut wild = || bulk.pick(&[-1, 0, 1, end, end + 1, i32::MAX, i32::MIN, 1 << 20]);
        let (mut starts, mut sizes) = (Vec::new(), Vec::new());
        for (row, place) in rows.iter().zip(&heap.places) {
            let (start, size) = row.map_or_else(|| (wild(), wild()), |row| (place.start as i32, row.len() as i32));
            starts.extend(start.to_ne_bytes());
            sizes.extend(size.to_ne_bytes());
        }
        self.lay_data(rng, &heap.buffers[0]);
        self.raw.sizes = self.keep_sliced(rng, &sizes, 4);
        self.raw.values = self.keep_sliced(rng, &starts, 4);
    }

    fn lay_views(&mut self, rng: &mut Rng, values: &[Value], rows: &Rows) {
        let long: Vec<_> = rows.iter().map(|row| row.filter(|row| row.len() > INLINE)).collect();
        let count = rng.pick(&[1, 1, 2, 3, 24]);
        let mut heap = Heap::new(rng, values, &long, count);
        if long.iter().all(Option::is_none) && rng.one_in(2) {
            heap.buffers.clear();
        }
        let addresses: Vec<_> = heap.buffers.iter().map(|bytes| self.keep(rng, bytes) as usize).collect();
        let arrow = self.shape.layout == Layout::ArrowView;
        let mut bulk = rng.fork();
        // The bytes after an inline string need not be zeros.
        let is_untidy = bulk.one_in(2);
        let mut views = Vec::with_capacity(rows.len() * 16);
        for (row, place) in rows.iter().zip(&heap.places) {
            let mut view = [0; 16];
            view[..4].copy_from_slice(&(row.map_or(0, <[u8]>::len) as u32).to_ne_bytes());
            match row {
                None => {
                    // Half of them look like a real long row, but for where they point.
                    view.copy_from_slice(&garbage(&mut bulk, 16));
                    if let Some(model) = bulk.pick(&long).filter(|_| bulk.one_in(2)) {
                        view[..4].copy_from_slice(&(model.len() as u32).to_ne_bytes());
                        view[4..8].copy_from_slice(&model[..4]);
                    }
                }
                Some(row) if row.len() <= INLINE => {
                    if is_untidy {
                        view[4..].copy_from_slice(&garbage(&mut bulk, INLINE));
                    }
                    view[4..4 + row.len()].copy_from_slice(row);
                }
                Some(row) if arrow => {
                    view[4..8].copy_from_slice(&row[..4]);
                    view[8..12].copy_from_slice(&(place.buffer as u32).to_ne_bytes());
                    view[12..].copy_from_slice(&(place.start as u32).to_ne_bytes());
                }
                Some(row) => {
                    view[4..8].copy_from_slice(&row[..4]);
                    view[8..].copy_from_slice(&(addresses[place.buffer] + place.start).to_ne_bytes());
                }
            }
            views.extend(view);
        }
        if arrow {
            let table: Vec<_> = addresses.iter().flat_map(|address| address.to_ne_bytes()).collect();
            let sizes: Vec<_> = heap.buffers.iter().flat_map(|bytes| (bytes.len() as i64).to_ne_bytes()).collect();
            (self.raw.data, self.raw.data_size) = (self.keep(rng, &table), addresses.len());
            self.raw.sizes = self.keep(rng, &sizes);
        }
        self.raw.values = self.keep_sliced(rng, &views, 16);
    }
}

#[derive(Clone, Copy, Default)]
struct Place {
    buffer: usize,
    start: usize,
}

/// The bytes behind spans or views: in order or not, with gaps or overlaps, in one buffer or many.
struct Heap {
    buffers: Vec<Vec<u8>>,
    places: Vec<Place>,
}

impl Heap {
    fn new(rng: &mut Rng, values: &[Value], rows: &Rows, count: usize) -> Self {
        let mut bulk = rng.fork();
        let mut order: Vec<_> = (0..rows.len()).collect();
        match rng.below(8) {
            4 => order.reverse(),
            5 | 6 => bulk.shuffle(&mut order),
            7 if !rows.is_empty() => order.swap(bulk.below(rows.len()), bulk.below(rows.len())),
            _ => {}
        }
        let gap_odds = rng.pick(&[usize::MAX, usize::MAX, 1, 30]);
        let (overlap, interleave) = (rng.one_in(5), rng.one_in(3));
        let mut heap = Self { buffers: vec![Vec::new(); count], places: vec![Place::default(); rows.len()] };
        for (turn, &index) in order.iter().enumerate() {
            let Some(row) = rows[index] else { continue };
            let buffer = if interleave { bulk.below(count) } else { turn * count / rows.len() };
            let bytes = &mut heap.buffers[buffer];
            if bulk.one_in(gap_odds) {
                bytes.extend_from_slice(decoy(&mut bulk, values));
            }
            // The earliest start, near the end, from which the buffer agrees with the row.
            let earliest = bytes.len().saturating_sub(if overlap { 60 } else { 0 });
            let agrees = |&start: &usize| bytes[start..].iter().zip(row).all(|(a, b)| a == b);
            let start = (earliest..bytes.len()).find(agrees).unwrap_or(bytes.len());
            bytes.extend_from_slice(row.get(bytes.len() - start..).unwrap_or(b""));
            heap.places[index] = Place { buffer, start };
        }
        heap
    }
}
