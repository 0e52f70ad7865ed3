// What every generated kernel shares. It needs no device library.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define barrier()                                          \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); \
    __builtin_amdgcn_s_barrier();                          \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")

#ifdef __GFX9__
typedef float4 accumulator;
#define multiply(c, a, b) __builtin_amdgcn_mfma_f32_16x16x16f16((a).xyxy, (b).xyyx, c, 0, 0, 0)
#else
typedef float8 accumulator;
#define multiply(c, a, b) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32((a).xyxyxyxyxyxyxyxy, (b).xyxyxyxyxyxyxyxy, c)
#endif

#define BEGIN(name)                                                                     \
    kernel void name(global float *out, global const float *in, uint count, uint stride) { \
        local float tile[4096];                                                         \
        uint item = __builtin_amdgcn_workitem_id_x();                                   \
        accumulator product = 0;

#define END                                             \
        ((global accumulator *)out)[item + count] = product; \
    }
