/* The width of a warp, and its votes and shuffles. Every lane takes part in a call that names no lanes. It
 * includes no system header, so it can be compiled at run time too. */
#ifndef SW_GPU_WARP_CUH
#define SW_GPU_WARP_CUH

#define SW_WARP_FUNCTION static __device__ __forceinline__

/* One bit for each lane. */
using sw_lane_mask = unsigned;
constexpr unsigned sw_warp_size = 32;
constexpr sw_lane_mask sw_all_lanes = ~sw_lane_mask{0};

SW_WARP_FUNCTION void sw_sync_warp()
{
    __syncwarp();
}
SW_WARP_FUNCTION sw_lane_mask sw_active_lanes()
{
    return __activemask();
}
SW_WARP_FUNCTION sw_lane_mask sw_ballot(int vote)
{
    return __ballot_sync(sw_all_lanes, vote);
}
SW_WARP_FUNCTION int sw_vote_all(int vote)
{
    return __all_sync(sw_all_lanes, vote);
}
template <class T> SW_WARP_FUNCTION sw_lane_mask sw_match_any(T own)
{
    return __match_any_sync(sw_all_lanes, own);
}
template <class T> SW_WARP_FUNCTION T sw_shuffle(T own, int lane, sw_lane_mask among = sw_all_lanes)
{
    return __shfl_sync(among, own, lane);
}
template <class T> SW_WARP_FUNCTION T sw_shuffle_up(T own, unsigned by)
{
    return __shfl_up_sync(sw_all_lanes, own, by);
}
template <class T> SW_WARP_FUNCTION T sw_shuffle_down(T own, unsigned by)
{
    return __shfl_down_sync(sw_all_lanes, own, by);
}
template <class T> SW_WARP_FUNCTION T sw_shuffle_xor(T own, int bits)
{
    return __shfl_xor_sync(sw_all_lanes, own, bits);
}

SW_WARP_FUNCTION unsigned sw_warp_sum(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(sw_all_lanes, value);
#else
    for (unsigned distance = 1; distance < sw_warp_size; distance *= 2)
        value += sw_shuffle_xor(value, distance);
    return value;
#endif
}

#endif
