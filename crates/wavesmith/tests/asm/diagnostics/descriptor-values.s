; asm
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.rodata

.amdhsa_kernel range
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
    .amdhsa_float_round_mode_32 4
.end_amdhsa_kernel

.amdhsa_kernel absent
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
    .amdhsa_reserve_flat_scratch 0
.end_amdhsa_kernel

.amdhsa_kernel uneven
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 6
.end_amdhsa_kernel

.amdhsa_kernel beyond
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 8
.end_amdhsa_kernel

.amdhsa_kernel user
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
    .amdhsa_user_sgpr_count 1
    .amdhsa_user_sgpr_queue_ptr 1
.end_amdhsa_kernel

.amdhsa_kernel xnack
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
    .amdhsa_reserve_xnack_mask 0
.end_amdhsa_kernel

.amdhsa_kernel preload
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
    .amdhsa_kernarg_size 8
    .amdhsa_user_sgpr_kernarg_preload_length 3
.end_amdhsa_kernel

.amdhsa_kernel late
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
    .amdhsa_system_vgpr_workitem_id n
.end_amdhsa_kernel

.amdhsa_kernel never
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset m
.end_amdhsa_kernel

.set n, 4
