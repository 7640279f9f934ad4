# Read at build time and again at launch, which must agree.

# numba keys its cache on the processor, and an image runs on other machines than the one that
# built it. This is the common ground of cloud hosts, with popcount and AVX2.
export NUMBA_CPU_NAME=haswell
export NUMBA_CPU_FEATURES=+popcnt,+avx2,+bmi,+bmi2,+fma,+lzcnt
export NUMBA_CACHE_DIR="$HOME/.cache/numba"

# One heap for all threads, or glibc keeps freed memory that Binder counts against its limit.
export MALLOC_ARENA_MAX=1
