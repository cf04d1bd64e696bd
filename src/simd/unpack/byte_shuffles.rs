//! Unpacking with shuffles of 16 bytes, as AVX2 and NEON do. AVX2 can't shift each 16-bit lane by its own distance, so
//! multiplications do that.

/// For 16 codes of up to 8 bits. A code lies within two bytes. A shuffle brings those to a 16-bit lane, and the code is
/// shifted to the lane's high byte. That is done for the even codes and for the odd ones, which are then interleaved.
#[derive(Clone, Copy)]
pub struct Alternate {
    pub shuffle: [u8; 16],
    pub multipliers: [u16; 8],
}

/// For each width, the steps for the even codes and for the odd ones.
pub static BY_WIDTH: [[Alternate; 2]; 9] = {
    let mut table = [[Alternate { shuffle: [0; 16], multipliers: [0; 8] }; 2]; 9];
    let mut width = 1;
    while width <= 8 {
        let mut code = 0;
        while code < 16 {
            let bit = code * width;
            let lane = code / 2;
            let steps = &mut table[width][code % 2];
            steps.shuffle[2 * lane] = (bit / 8) as u8;
            steps.shuffle[2 * lane + 1] = (bit / 8 + 1) as u8;
            steps.multipliers[lane] = 1 << (8 - bit % 8);
            code += 1;
        }
        width += 1;
    }
    table
};

/// For 8 codes of up to 16 bits. A code lies within three bytes. One shuffle brings the first to a 16-bit lane and
/// another the other two. Both are shifted up by the code's bits in the first byte, and that one then down by 8.
#[derive(Clone, Copy)]
pub struct Split {
    pub first: [u8; 16],
    pub rest: [u8; 16],
    pub multipliers: [u16; 8],
}

pub static SPLIT_BY_WIDTH: [Split; 17] = {
    /// The index that a shuffle turns into 0.
    const ZERO: u8 = 0x80;
    let mut table = [Split { first: [ZERO; 16], rest: [ZERO; 16], multipliers: [0; 8] }; 17];
    let mut width = 1;
    while width <= 16 {
        let steps = &mut table[width];
        let mut code = 0;
        while code < 8 {
            let byte = (code * width / 8) as u8;
            steps.first[2 * code] = byte;
            steps.rest[2 * code] = byte + 1;
            steps.rest[2 * code + 1] = byte + 2;
            steps.multipliers[code] = 1 << (8 - code * width % 8);
            code += 1;
        }
        width += 1;
    }
    table
};
