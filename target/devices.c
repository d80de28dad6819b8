/* The devices, one row each. */
#include <stddef.h>

#include "base/bits.h"
#include "target/families.h"

#define IP(architecture, release, revision) ((architecture) << 22 | (release) << 14 | (revision))

/* For has_generic_name. */
enum { EXACT, GENERIC };

static const struct target devices[] = {
    {"skl", "gen9", "Skylake", IP(9, 0, 9), 18,
     "1902 1906 190a 190b 190e 1912 1913 1915 1916 1917 191a 191b 191d 191e 1921 1923 1926 1927 "
     "192a 192b 192d 1932 193a 193b 193d",
     &gen9, "skl", "", "", EXACT},
    {"kbl", "aml", "Kaby Lake", IP(9, 1, 9), 19,
     "5902 5906 5908 590a 590b 590e 5912 5913 5915 5916 5917 591a 591b 591c 591d 591e 5921 5923 "
     "5926 5927 593b 87c0",
     &gen9, "kbl", "", "", EXACT},
    {"cfl", "whl cml", "Coffee Lake", IP(9, 2, 9), 20,
     "3e90 3e91 3e92 3e93 3e94 3e96 3e98 3e99 3e9a 3e9b 3e9c 3ea0 3ea1 3ea2 3ea3 3ea4 3ea5 3ea6 "
     "3ea7 3ea8 3ea9 9b21 9b41 9ba2 9ba4 9ba5 9ba8 9baa 9bac 9bc2 9bc4 9bc5 9bc6 9bc8 9bca 9bcc "
     "9be6 9bf6",
     &gen9, "cfl", "", "", EXACT},
    {"bxt", "apl", "Apollo Lake", IP(9, 3, 0), 22, "5a84 5a85 0a84 1a84 1a85 9906 9907 9908",
     &gen9_atom, "bxt", "", "", EXACT},
    {"glk", "", "Gemini Lake", IP(9, 4, 0), 23, "3184 3185", &gen9_atom, "glk", "", "", EXACT},
    {"icllp", "icl", "Ice Lake", IP(11, 0, 0), 26,
     "8a52 8a50 8a51 8a53 8a54 8a56 8a57 8a58 8a59 8a5a 8a5b 8a5c 8a5d 8a71 ff05", &gen11, "icllp",
     "gen11", "", EXACT},
    {"lkf", "", "Lakefield", IP(11, 1, 0), 27, "9840", &gen11_atom, "lkf", "gen11", "", EXACT},
    {"ehl", "jsl", "Elkhart Lake, Jasper Lake", IP(11, 2, 0), 28,
     "4571 4500 4541 4551 4555 4557 4570 4e51 4e55 4e57 4e61 4e71", &gen11_atom, "ehl", "gen11", "",
     EXACT},
    {"tgllp", "tgl", "Tiger Lake", IP(12, 0, 0), 29, "9a49 9a40 9a59 9a60 9a68 9a70 9a78", &xe_lp,
     "tgllp", "xe xe-lp gen12lp", "", EXACT},
    {"rkl", "", "Rocket Lake", IP(12, 1, 0), 30, "4c80 4c8a 4c8b 4c8c 4c90 4c9a",
     &xe_lp_without_divide, "rkl", "xe xe-lp gen12lp", "", EXACT},
    {"adl-s", "adl rpl-s rpl", "Alder Lake S, Raptor Lake S", IP(12, 2, 0), 31,
     "4680 4682 4688 468a 468b 4690 4692 4693 a780 a781 a782 a783 a788 a789 a78a a78b", &xe_lp,
     "adls", "xe xe-lp gen12lp", "", EXACT},
    {"adl-p", "rpl-p", "Alder Lake P, Raptor Lake P", IP(12, 3, 0), 32,
     "46a0 46b0 46a1 46a3 46a6 46a8 46aa 462a 4626 4628 46b1 46b3 46c0 46c1 46c3 a7a0 a720 a7a8 "
     "a7a1 a721 a7a9 a7aa a7ab a7ac a7ad",
     &xe_lp, "adlp", "xe xe-lp gen12lp", "", EXACT},
    {"adl-n", "", "Alder Lake N", IP(12, 4, 0), 33, "46d0 46d1 46d2 46d3 46d4", &xe_lp, "adln",
     "xe xe-lp gen12lp", "", EXACT},
    {"dg1", "", "Iris Xe MAX", IP(12, 10, 0), 1210, "4905 4906 4907 4908 4909", &xe_lp, "dg1",
     "xe xe-lp gen12lp", "", EXACT},
    {"dg2", "acm-g10 dg2-g10 dg2-g10-c0 ats-m150", "Arc A580 to A770", IP(12, 55, 8), 1270,
     "56a0 4f80 4f81 4f82 4f83 4f84 5690 5691 5692 56a1 56a2 56c0 56c2 56be 56bf 56af", &xe_hpg,
     "dg2", "xe xe-hpg", "dg2-g10-a0=0 dg2-g10-a1=1 dg2-g10-b0=4", GENERIC},
    {"acm-g11", "dg2-g11 dg2-g11-b1 ats-m75", "Arc A310 to A380", IP(12, 56, 5), 1270,
     "4f87 4f88 5693 5694 5695 56a5 56a6 56b0 56b1 56ba 56bb 56bc 56bd 56c1", &xe_hpg, "dg2",
     "xe xe-hpg", "dg2-g11-a0=0 dg2-g11-b0=4", EXACT},
    {"acm-g12", "dg2-g12 dg2-g12-a0", "Arc A530M, A570M", IP(12, 57, 0), 1270,
     "5696 5697 56a3 56a4 56b2 56b3 4f85 4f86", &xe_hpg, "dg2", "xe xe-hpg", "", EXACT},
    {"pvc", "pvc-xt-c0", "Data Center GPU Max", IP(12, 60, 7), 1271,
     "0bd5 0bd6 0bd7 0bd8 0bd9 0bda 0bdb 0b69 0b6e", &xe_hpc, "pvc", "xe xe-hpc",
     "pvc-xl-a0=0 pvc-xl-a0p=1 pvc-sdv=1 pvc-xt-a0=3 pvc-xt-b0=5 pvc-xt-b1=6", EXACT},
    {"pvc-vg", "pvc-xt-c0-vg", "Data Center GPU Max VG", IP(12, 61, 7), 1271, "0bd4",
     &xe_hpc_without_dpas, "pvc", "xe xe-hpc-vg", "", EXACT},
    {"mtl", "mtl-u mtl-s mtl-m mtl-u-b0 arl-u arl-s", "Meteor Lake U, Arrow Lake U and S",
     IP(12, 70, 4), SEVERAL_PRODUCTS, "7d40 7d45 7d67 7d41", &xe_lpg, "mtl", "xe xe-lpg",
     "mtl-u-a0=0", GENERIC},
    {"mtl-h", "mtl-p mtl-h-b0", "Meteor Lake H", IP(12, 71, 4), 1272, "7d55 7dd5", &xe_lpg, "mtl",
     "xe xe-lpg", "mtl-h-a0=0", EXACT},
    {"arl-h", "arl arl-h-b0", "Arrow Lake H", IP(12, 74, 4), 1273, "7d51 7dd1", &xe_lpg_with_dpas,
     "arl", "xe xe-lpgplus", "arl-h-a0=0", GENERIC},
    {"bmg", "bmg-g21 bmg-g21-a0 bmg-g21-a1 bmg-g21-b0", "Arc B570, B580", IP(20, 1, 0), 1274,
     "e20b e202 e209 e20c e20d e210 e211 e212 e215 e216", &xe2, "bmg", "xe2 xe2-hpg", "", GENERIC},
    {"bmg-g31", "bmg-g31-a0", "Battlemage G31", IP(20, 2, 0), 1274, "e220 e221 e222 e223", &xe2,
     "bmg", "xe2 xe2-hpg", "", EXACT},
    {"lnl", "lnl-m lnl-b0", "Lunar Lake", IP(20, 4, 4), 1275, "64a0 6420 64b0", &xe2, "lnl",
     "xe2 xe2-lpg", "lnl-a0=0 lnl-a1=1", GENERIC},
    {"ptl", "ptl-h ptl-h-b0", "Panther Lake H", IP(30, 0, 4), 1300,
     "b080 b081 b082 b083 b084 b085 b086 b087 b08f b0a0 b0b0", &xe3, "ptl", "xe3 xe3-lpg",
     "ptl-h-a0=0", GENERIC},
    {"ptl-u", "ptl-u-a0", "Panther Lake U", IP(30, 1, 0), 1300, "b090", &xe3, "ptl", "xe3 xe3-lpg",
     "", EXACT},
    {"wcl", "wcl-a1", "Wildcat Lake", IP(30, 3, 1), 1300, "fd80 fd81", &xe3, "ptl", "xe3 xe3-lpg",
     "wcl-a0=0", EXACT},
    {"nvl-s", "nvl-hx nvl-ul nvl-s-b0", "Nova Lake S, HX", IP(30, 4, 4), 1340, "d740 d743 d744",
     &xe3, "nvls", "xe3 xe3-lpg", "nvl-s-a0=0", EXACT},
    {"nvl-u", "nvl-h nvl-u-b0", "Nova Lake U, H", IP(30, 5, 4), 1340, "d741 d742 d745", &xe3,
     "nvls", "xe3 xe3-lpg", "nvl-u-a0=0 nvl-u-a1=1", EXACT},
};

/* What ocloc knows and no family here describes. */
static const struct target_refusal refusals[] = {
    {"cri cri-a0 xe3p-xpc", IP(35, 11, 0),
     "Crescent Island is of the family Xe3P, which is not supported"},
    {"nvl-p nvl-p-a0 nvl-p-b0 xe3p-lpg", IP(35, 10, 4),
     "Nova Lake P is of the family Xe3P, which is not supported"},
    {"xe3p", IP(35, 0, 0), "the family Xe3P is not supported"},
};

const struct target_refusal *target_refusal_at(uint32_t index)
{
    return index < COUNT_OF(refusals) ? &refusals[index] : NULL;
}

uint32_t target_count(void)
{
    return COUNT_OF(devices);
}

const struct target *target_at(uint32_t index)
{
    return &devices[index];
}

const struct target_grf_mode *target_grf_mode(const struct target *target, uint32_t grf_count)
{
    for (uint32_t i = 0; i < MAX_GRF_MODES; i++) {
        const struct target_grf_mode *mode = &target->family->grf_modes[i];

        if (mode->grf_count != 0 && mode->grf_count >= grf_count)
            return mode;
    }
    return NULL;
}
