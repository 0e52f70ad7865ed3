; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.rodata

.amdhsa_kernel k
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_next_free_vgpr 8
    .amdhsa_ieee_mod 1
    .if 1
    .wavesmith_raw_bits 3, 1, 1
    .wavesmith_raw_bits 4, 1, 2
    .wavesmith_raw_bits 4, -1, 2
    .amdhsa_ieee_mode 1, 2
.end_amdhsa_kernel

.amdhsa_kernel incomplete
    .amdhsa_next_free_vgpr 4
.end_amdhsa_kernel

.amdhsa_ieee_mode 1
.end_amdhsa_kernel

.amdhsa_kernel unclosed
.text
