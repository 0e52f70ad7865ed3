use wavesmith_kernel::{Demand, Limit, Occupancy, Resources};

use crate::target;

#[test]
fn occupancy_names_what_limits_it() {
    #[rustfmt::skip]
    let cases = [
        // target   VGPRs SGPRs  LDS  work-items  waves
        ("gfx900",     24,  40,      0,  256,     10, Limit::WaveSlots),
        ("gfx900",     25,  40,      0,  256,      9, Limit::Vgprs),
        ("gfx900",     24, 102,      0,  256,      7, Limit::Sgprs),
        ("gfx900",     24,  40,      0, 1024,      8, Limit::WorkGroups),
        ("gfx942",    257,  40,      0,  256,      1, Limit::Vgprs),
        ("gfx942",     32,  40,  32768,  256,      2, Limit::Lds),
        ("gfx950",     32,  40,  32768,  256,      4, Limit::Lds),
        ("gfx1100",    97, 106,      0,  256,     12, Limit::Vgprs),
        ("gfx1102",    97, 106,      0,  256,      9, Limit::Vgprs),
        ("gfx1100",    32,  40,  65536,  256,      4, Limit::Lds),
        ("gfx1250",  1024,  40,      0,  128,      1, Limit::Vgprs),
    ];
    for (id, vgprs, sgprs, lds_bytes, work_group_size, waves_per_simd, limit) in cases {
        let target = target(id);
        let demand = Demand { vgprs, sgprs, lds_bytes, work_group_size, wgp_mode: true };
        let occupancy = Resources::new(target.processor, target.wave_size).occupancy(&demand);
        assert_eq!(occupancy, Occupancy { waves_per_simd, limit }, "{id} {demand:?}");
    }
}
