/* Written by builtins/fit-coefficients. */
/* clang-format off */
static const real pi = 0x1.921fb6p+1F;
static const real inverse_pi = 0x1.45f306p-2F;
static const real ln2 = 0x1.62e43p-1F;
static const real log2_e = 0x1.715476p+0F;
static const real log2_10 = 0x1.a934fp+1F;
static const real log10_e = 0x1.bcb7b2p-2F;
static const real log10_2 = 0x1.344136p-2F;
static const real sqrt_half = 0x1.6a09e6p-1F;
static const real sqrt_two_pi = 0x1.40d932p+1F;
static const real ln_sqrt_two_pi = 0x1.d67f1cp-1F;
static const real degrees_per_radian = 0x1.ca5dc2p+5F;
static const real radians_per_degree = 0x1.1df46ap-6F;
static const real two_thirds = 0x1.555556p-1F;
static const real pi_rest = -0x1.777a5cp-24F;
static const real two_thirds_rest = -0x1.555556p-26F;
static const real ln2_short = 0x1.62e4p-1F;
static const real ln2_rest = 0x1.7f7d1cp-20F;
static const real log10_2_short = 0x1.344p-2F;
static const real log10_2_rest = 0x1.3509f8p-18F;
static const real half_pi_high = 0x1.921fb4p+0F;
static const real half_pi_middle = 0x1.4442dp-24F;
static const real half_pi_low = 0x1.846988p-48F;

/* 1 / (2 pi), from its integer part on. */
static const word turns_per_radian[] = {
    0x00000000, 0x28be60db, 0x9391054a,
    0x7f09d5f4, 0x7d4d3770, 0x36d8a566,
    0x4f10e410, 0x7f9458ea,
};

/* exp(x) = P(x), within 2^-28.8 */
static const real exp_terms[] = {
    0x1p+0F, 0x1.fffffap-1F, 0x1.0000bap-1F,
    0x1.553888p-3F, 0x1.575564p-5F, 0x1.ff0136p-8F,
    0x1.fe4074p-10F,
};

/* exp2(x) = P(x), within 2^-28.8 */
static const real exp2_terms[] = {
    0x1p+0F, 0x1.62e42cp-1F, 0x1.ebfd38p-3F,
    0x1.c68b2cp-5F, 0x1.3cfb84p-7F, 0x1.474714p-10F,
    0x1.c4181ap-13F,
};

/* exp10(x) = P(x), within 2^-28.8 */
static const real exp10_terms[] = {
    0x1p+0F, 0x1.26bb18p+1F, 0x1.53534ep+1F,
    0x1.0459c8p+1F, 0x1.2da084p+0F, 0x1.023c78p-1F,
    0x1.296968p-2F,
};

/* expm1(x) = x + x^2 P(x), within 2^-26.1 */
static const real expm1_terms[] = {
    0x1.fffffep-2F, 0x1.5554bp-3F, 0x1.555718p-5F,
    0x1.1227c2p-7F, 0x1.6b71aap-10F,
};

/* sinh(x) = x + x^3 P(x^2), within 2^-25.3 */
static const real sinh_terms[] = {
    0x1.555598p-3F, 0x1.10f768p-7F, 0x1.ab3fdp-13F,
};

/* tanh(x) = x + x^3 P(x^2), within 2^-23.5 */
static const real tanh_terms[] = {
    -0x1.555368p-2F, 0x1.10a72p-3F, -0x1.abb8fcp-5F,
    0x1.ff9d04p-7F,
};

/* 2 atanh(x) = 2x + x^3 P(x^2), within 2^-28.4 */
static const real log_terms[] = {
    0x1.5555b4p-1F, 0x1.992ac6p-2F, 0x1.36e8dcp-2F,
};

/* 2 atanh(x) = 2x + 2x^3 / 3 + x^5 P(x^2), within 2^-36.8 */
static const real precise_log_terms[] = {
    0x1.999ap-2F, 0x1.245274p-2F, 0x1.dfa506p-3F,
};

/* sin(x) = x + x^3 P(x^2), within 2^-27.8 */
static const real sin_terms[] = {
    -0x1.555544p-3F, 0x1.1106dp-7F, -0x1.99213p-13F,
};

/* cos(x) = P(x^2), within 2^-24.5 */
static const real cos_terms[] = {
    0x1p+0F, -0x1.ffffaep-2F, 0x1.553da2p-5F,
    -0x1.64294p-10F,
};

/* tan(x) = x + x^3 P(x^2), within 2^-25.6 */
static const real tan_terms[] = {
    0x1.5554dp-2F, 0x1.1130bep-3F, 0x1.b52712p-5F,
    0x1.9315f6p-6F, 0x1.7470dcp-9F, 0x1.38fb44p-7F,
};

/* asin(x) = x + x^3 P(x^2), within 2^-25.2 */
static const real asin_terms[] = {
    0x1.555728p-3F, 0x1.3296fep-4F, 0x1.7e757ap-5F,
    0x1.2f564p-6F, 0x1.a36d78p-5F,
};

/* atan(x) = x + x^3 P(x^2), within 2^-25.8 */
static const real atan_terms[] = {
    -0x1.5554dcp-2F, 0x1.9978eep-3F, -0x1.230abp-3F,
    0x1.b4dfdcp-4F, -0x1.3553f6p-4F, 0x1.61f768p-5F,
    -0x1.0c243p-6F, 0x1.7ec274p-9F,
};

/* erf(x) = x P(x^2), within 2^-24.2 */
static const real erf_terms[] = {
    0x1.20dd74p+0F, -0x1.81266p-2F, 0x1.ce077ap-4F,
    -0x1.b5934cp-6F, 0x1.42075cp-8F, -0x1.2688ep-11F,
};

/* erfc(x) = 2^P(x), within 2^-22.3 */
static const real erf_tail_terms[] = {
    -0x1.ded81cp-7F, -0x1.92d312p+0F, -0x1.ff3ef2p-1F,
    -0x1.7284dep-4F, 0x1.1d8a2ep-7F,
};

/* erfc(x) = exp(-x^2) P(x / (x + 2) - 1/2) / (x + 2), within 2^-24.2 */
static const real erfc_terms[] = {
    0x1.058672p+0F, -0x1.5fd39p+0F, 0x1.1e2d5ep+0F,
    -0x1.2a7a3cp-2F, -0x1.6001bcp-2F, 0x1.a5e268p-3F,
    0x1.86b2b8p-3F, -0x1.8bc35ap-4F, -0x1.e4d514p-4F,
};

/* 1 / gamma(1 + x) = 1 + x P(x), within 2^-26.0 */
static const real gamma_terms[] = {
    0x1.2788dp-1F, -0x1.4fcf4p-1F, -0x1.5817bcp-5F,
    0x1.55123ap-3F, -0x1.598a8p-5F, -0x1.3b7c56p-7F,
    0x1.d1d61cp-8F, -0x1.2356a8p-10F,
};

/* lgamma(x) = Stirling's formula + P(1 / x^2) / x, within 2^-29.3 */
static const real stirling_terms[] = {
    0x1.555546p-4F, -0x1.6a1b44p-9F,
};
/* clang-format on */
