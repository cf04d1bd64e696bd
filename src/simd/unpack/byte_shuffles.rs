//! Unpacking 16 codes of up to 8 bits with shuffles of 16 bytes, as AVX2 and NEON do.
//!
//! A code lies within two bytes. A shuffle brings those to a 16-bit lane, and a multiplication shifts the code to the
//! lane's high byte. That is done for the even codes and for the odd ones, and then the two are interleaved.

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
