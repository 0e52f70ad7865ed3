; Recovered by wavesmith. Rebuild with `wavesmith asm`.

	.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
	.amdhsa_code_object_version 4
	.wavesmith_elf_header 64, 2, 0x2000036

; The original fails these checks.
	.ifdef .wavesmith.version
	.wavesmith_allow register-count
	.endif

; The symbols of the global offset table, in its order.
	.globl narrow_import
	.globl wide_import

	.section .text,"ax",@progbits
	.p2align 8
	.globl narrow
	.type narrow,@function
narrow:
	v_cmp_lt_u32_e32 vcc_lo, v1, v2
	v_mov_b32_e32 v200, lit(0x1)
	.long 0xd7ff0000, 0xbf810000                               ; not an instruction
	.long 0xd5030000, 0x07fe0300                               ; v_add_f32_e64 v0, v0, v1
	s_cbranch_scc1 .L1624
	.set .L1624, .+4
	s_mov_b32 s0, lit(0xbf800000)
	s_getpc_b64 s[0:1]
.L162c:
	s_add_u32 s0, s0, narrow_import@gotpcrel32@lo+(.+4-.L162c)
	s_addc_u32 s1, s1, narrow_import@gotpcrel32@hi+(.+4-.L162c)
	s_endpgm
	.size narrow, .-narrow

	.p2align 8
	.ifdef .wavesmith.version
	.wavesmith_wave_size 64
	.endif
	.globl wide
	.type wide,@function
wide:
	v_cmp_lt_u32_e32 vcc, v1, v2
	v_mov_b32_e32 v200, lit(0x1)
	.long 0xd7ff0000, 0xbf810000                               ; not an instruction
	.long 0xd5030000, 0x07fe0300                               ; v_add_f32_e64 v0, v0, v1
	s_cbranch_scc1 .L1724
	.set .L1724, .+4
	s_mov_b32 s0, lit(0xbf800000)
	s_getpc_b64 s[0:1]
.L172c:
	s_add_u32 s0, s0, wide_import@gotpcrel32@lo+(.+4-.L172c)
	s_addc_u32 s1, s1, wide_import@gotpcrel32@hi+(.+4-.L172c)
	s_endpgm
	.size wide, .-wide
	.fill 16, 4, 0xbf9f0000                                    ; s_code_end

	.section .rodata,"a",@progbits
	.p2align 6
	.ifdef .wavesmith.version
	.wavesmith_wave_size 32
	.endif
	.amdhsa_kernel narrow
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 0
		.amdhsa_user_sgpr_count 0
		.amdhsa_user_sgpr_private_segment_buffer 0
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 0
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 8
		.amdhsa_next_free_sgpr 2
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 0
		.amdhsa_memory_ordered 0
		.amdhsa_forward_progress 0
		.amdhsa_shared_vgpr_count 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
		.wavesmith_raw_bits 48, 0x3c0, 0x40
	.end_amdhsa_kernel
	.protected narrow

	.p2align 6
	.ifdef .wavesmith.version
	.wavesmith_wave_size 64
	.endif
	.amdhsa_kernel wide
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 0
		.amdhsa_user_sgpr_count 0
		.amdhsa_user_sgpr_private_segment_buffer 0
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 0
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 4
		.amdhsa_next_free_sgpr 2
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 0
		.amdhsa_memory_ordered 0
		.amdhsa_forward_progress 0
		.amdhsa_shared_vgpr_count 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.protected wide
	.globl "x\012.error \"injected\""
"x\012.error \"injected\"":
	.globl "v1"
"v1":
	.byte 0x01, 0x02, 0x03
	.globl ".byte"
".byte":
	.globl "caf\351"
"caf\351":
	.byte 0x04

	.section .note,"a",@note
	.p2align 2
	.long 4, .L1_0_1-.L1_0_0, 77
	.asciz "Odd"
	.p2align 2
.L1_0_0:
	.long 0x04030201
	.byte 0x05
.L1_0_1:
	.p2align 2

	.globl narrow_import
	.globl wide_import
