// Debian 12's IGC puts what follows an irreducible loop between that loop's blocks. The lanes that
// leave first run on through it, and overwrite registers that hold values of the waiting lanes:
// `mov (16) r56:b` for lane 12 lands in lane 3's dword. Addresses in priv are among those values.
// The current IGC loses `v4 ^= 14022 / (clz(v4) + 1)` in the loop on i6: its dump optimized.ll has
// the division, and codegen.ll and the machine code lack it. Without that line the kernel passes.
// IGC system: bounds
// IGC current: wrong
constant uint table[8] = {3, 141, 59265, 358979323, 0xffffffff, 0x80000000, 0, 77};
 uint walk(uint a, uint b) { for (uint i = 0; i < (b & 3); i++) { if (a % 3 == 1) return a ^ i; a = a * 5 + b; } return a; }
kernel void k20(global uint *out, global const uint *in, global uchar *own, global uchar *alias,
local uint *shared, uint seed, char a1, ulong a2, short a3, float a4) {
uint g = get_global_id(0), l = get_local_id(0), priv[8];
for (int i = 0; i < 8; i++) priv[i] = in[g] * (i + 1);
uchar v0 = (uchar)(in[(g + 0) % 96] * 41199008241638353UL >> 3);
uchar v1 = (uchar)(in[(g + 1) % 96] * 785423382040136017UL >> 3);
uint v2 = (uint)(in[(g + 2) % 96] * 1152597299680757633UL >> 3);
uint v3 = (uint)(in[(g + 3) % 96] * 736107334245309843UL >> 3);
ushort v4 = (ushort)(in[(g + 4) % 96] * 926567783380975689UL >> 3);
uint v5 = (uint)(in[(g + 5) % 96] * 991793924112077275UL >> 3);
ulong u0 = (seed + (ulong)get_group_id(0)) * 2136358747U;
uint u1 = (seed + (uint)get_group_id(0)) * 1093214019U;
uint u2 = (seed + (uint)get_group_id(0)) * 2038811261U;
{ { uint i1, ni1 = ((uint)((uint)(uint)v2 + (uint)(uint)(short)v4) & 3) + 1; for (i1 = 0; i1 < ni1; i1++) { v4 ^= (ushort)(add_sat((ushort)((ushort)v3 / 10), (ushort)((uint)(ushort)v1 - (uint)(ushort)(((char)v5 > -40 && (v4 & 6)) ? (ushort)v5 : (ushort)u2))));
 u2 += (uint)((uint)(uint)u0 & (uint)(uint)u2);
 }
 v4 ^= i1; }
 switch ((uint)((uint)(uint)u2 | (uint)(uint)4294967295UL) % 6) { case 0: { v4 = (ushort)((ushort)((uint)((float)((ushort)v2 & 1023) * 0.5f + (float)((ushort)v4 & 255))) / 10);
 }

case 1: { *(((uchar)v3 < (uchar)v5) ? &priv[1] : &priv[v4 & 7]) ^= (uint)((uint)(uint)(long)u0 << ((uint)v0 & 31));
 }
break;
case 4: { u2 += (uint)((int)(uint)((uint)(uint)u1 & (uint)(uint)4294967295UL) % 7);
 priv[v3 & 7] += (uint)(priv[(uint)v1 & 7]);
 switch ((uint)((uint)(uint)(char)v1 << ((uint)v4 & 31)) % 6) { case 2: { { uint i4 = 0; if (u2 % 5 == 0 || (short)u1 < 0) goto Bi4; Ai4: { *(((v5 >> 6) & 1) ? &priv[1] : &priv[v4 & 7]) ^= (uint)((uint)v1 % ((uint)v5 | 1));
 }
 Bi4: { v2 = (uint)((int)(uint)((uint)(uint)(char)v0 ^ (uint)(uint)u1) % 7);
 }
 if (++i4 < 3 && ((char)v5 > -40 && (v1 & 6))) goto Ai4; }
 { uint i5 = 0; do { v5 ^= (uint)((uint)(uint)(((uchar)v0 < (uchar)v0) ? (uint)u2 : (uint)v3) << ((uint)(min((int)(uint)((uint)u2 / 10), (int)(uint)((uint)(uint)u0 << ((uint)v0 & 31)))) & 31));
 *((v1 % 5 == 0 || (short)v0 < 0) ? &priv[1] : &priv[v5 & 7]) ^= (uint)((uint)(char)v1 / 10);
 *(((v4 >> 2) & 1) ? &priv[1] : &priv[v5 & 7]) ^= (uint)(table[(uint)v5 & 7]);
 }
 while (++i5 < 4 && ((char)v4 > -40 && (v5 & 6))); v3 ^= i5; }
 }
break;
case 0: { if (v1 % 5 == 0 || (short)v1 < 0) { *(((char)v4 > -40 && (v4 & 6)) ? &priv[1] : &priv[v5 & 7]) ^= (uint)(walk((uint)(uint)v5, (uint)(uint)v0));
 v0 ^= (uchar)((uint)(uchar)((uint)(uchar)0UL & (uint)(uchar)19UL) & (uint)(uchar)(rotate((uchar)((uchar)v2 / ((uchar)1UL | 1)), (uchar)((char)(uchar)u0 / (char)(((uchar)(short)v4 & 63) + 1)))));
 }
else { v3 ^= (uint)((uint)(uint)u1 ^ (uint)(uint)(in[(uint)v1 % 96]));
 }
 }
break;
case 5: { if (v2 % 5 == 0 || (short)v2 < 0) { v1 = (uchar)(popcount((uchar)(((v5 >> 5) & 1) ? (uchar)1UL : (uchar)0UL)));
 v1 ^= (uchar)(clz((uchar)((uchar)((uint)(uchar)(int)v5 << ((uchar)u2 & 7)) >> ((uchar)((char)(uchar)u0 % 7) & 7))));
 }
else { priv[v4 & 7] += (uint)((uint)(uint)((uint)(uint)v3 * (uint)(uint)4294967295UL) ^ (uint)(uint)((uint)(uint)(int)v2 - (uint)(uint)u1));
 priv[v5 & 7] += (uint)(walk((uint)(uint)0UL, (uint)(uint)((int)(uint)0UL >> ((uint)(int)u1 & 31))));
 *(((uchar)v1 < (uchar)v4) ? &priv[1] : &priv[v5 & 7]) ^= (uint)((uint)3UL / 10);
 }
 priv[v4 & 7] += (uint)(table[(uint)((uint)(uint)0UL * (uint)(uint)(int)u2) & 7]);
 }
break;
 default: v0 ^= 85; }
 }
break;
 default: v0 ^= 85; }
 }

{ u0 += (ulong)(add_sat((ulong)18446744073709551615UL, (ulong)u0));
 }

shared[l] = (uint)(popcount((uint)(char)v1)); barrier(CLK_LOCAL_MEM_FENCE);
priv[l & 7] ^= shared[(l * 5 + 1) % 40]; barrier(CLK_LOCAL_MEM_FENCE);
{ v4 ^= (ushort)(hadd((ushort)((uint)(ushort)u1 + (uint)(ushort)(table[(ushort)3UL & 7])), (ushort)v0));
 { uint i6, ni6 = ((uint)((uint)(uint)v1 & (uint)(uint)v2) & 3) + 1; for (i6 = 0; i6 < ni6; i6++) { { uint i7 = 0; if (v5 % 5 == 0 || (short)v1 < 0) goto Bi7; Ai7: { v1 ^= (uchar)((uchar)((uchar)((uint)(uchar)v4 ^ (uint)(uchar)v5) / 10) / ((uchar)(clz((uchar)v1)) | 1));
 priv[v3 & 7] += (uint)(table[(uint)(int)v3 & 7]);
 }
 Bi7: { v1 = (uchar)((uint)(uchar)(((char)v2 > -40 && (v2 & 6)) ? (uchar)v5 : (uchar)((uint)(uchar)(int)v3 + (uint)(uchar)v3)) + (uint)(uchar)((uchar)v0 >> ((uchar)v3 & 7)));
 v5 = (uint)(rotate((uint)(short)v4, (uint)((uint)(uint)(table[(uint)v3 & 7]) & (uint)(uint)v5)));
 v3 = (uint)(popcount((uint)((int)(uint)v4 % 7)));
 }
 if (++i7 < 3 && (v0 % 5 == 0 || (short)v2 < 0)) goto Ai7; }
 if ((uchar)u1 < (uchar)u1) { if ((uchar)v4 < (uchar)v2) break;
 }
 switch ((uint)((uint)u2 >> ((uint)u1 & 31)) % 6) { case 2: { *(((char)v5 > -40 && (v4 & 6)) ? &priv[1] : &priv[v4 & 7]) ^= (uint)((int)(uint)v1 / (int)(((uint)v1 & 63) + 1));
 }

case 0: { switch ((uint)((int)(uint)2962443816UL / (int)(((uint)3UL & 63) + 1)) % 6) { case 1: { v5 ^= (uint)((uint)(uint)v2 * (uint)(uint)(popcount((uint)v0)));
 priv[v5 & 7] += (uint)((int)(uint)2147483648UL % 7);
 }
break;
case 4: { v0 ^= (uchar)((uchar)v2 % ((uchar)(long)u0 | 1));
 v5 ^= (uint)(rotate((uint)((uint)(uint)0UL + (uint)(uint)(long)u0), (uint)(popcount((uint)v4))));
 }

case 5: { *((v4 % 5 == 0 || (short)v0 < 0) ? &priv[1] : &priv[v0 & 7]) ^= (uint)((int)(uint)v4 / (int)(((uint)3UL & 63) + 1));
 v1 = (uchar)(rotate((uchar)(walk((uint)(uchar)(int)v3, (uint)(uchar)v1)), (uchar)((uint)(uchar)u1 + (uint)(uchar)v4)));
 *(((char)v1 > -40 && (v4 & 6)) ? &priv[1] : &priv[v3 & 7]) ^= (uint)((uint)(uint)(long)u0 + (uint)(uint)v5);
 }

 default: v0 ^= 85; }
 v4 ^= (ushort)((short)(ushort)14022UL / (short)(((ushort)(clz((ushort)((uint)(ushort)v4 ^ (uint)(ushort)0UL))) & 63) + 1));
 }
break;
case 5: { u2 += (uint)((int)(uint)(min((int)(uint)(long)u0, (int)(uint)3517319397UL)) >> ((uint)2147483648UL & 31));
 }
break;
 default: v0 ^= 85; }
 }
 v3 ^= i6; }
 }

{ v4 ^= (ushort)(popcount((ushort)(rotate((ushort)((ushort)v2 >> ((ushort)v3 & 15)), (ushort)((uint)(ushort)(short)v4 ^ (uint)(ushort)v0)))));
 }

shared[l] = (uint)(in[(uint)(char)v1 % 96]); barrier(CLK_LOCAL_MEM_FENCE);
priv[l & 7] ^= shared[(l * 5 + 1) % 40]; barrier(CLK_LOCAL_MEM_FENCE);
{ priv[v4 & 7] += (uint)((uint)((float)((uint)0UL & 1023) * 0.5f + (float)((uint)v3 & 255)));
 { uint i10 = 0; if ((uchar)u1 < (uchar)u2) goto Bi10; Ai10: { u0 += (ulong)((ulong)(ulong)(table[(ulong)3UL & 7]) << ((ulong)(hadd((ulong)u2, (ulong)5592619673482196060UL)) & 63));
 priv[v3 & 7] += (uint)(walk((uint)(uint)((uint)(uint)(int)u2 + (uint)(uint)3895313065UL), (uint)(uint)((uint)(uint)v4 - (uint)(uint)1UL)));
 }
 Bi10: { *(((uchar)v0 < (uchar)v2) ? &priv[1] : &priv[v0 & 7]) ^= (uint)((int)(uint)2147483648UL >> ((uint)v1 & 31));
 *((v5 % 5 == 0 || (short)v4 < 0) ? &priv[1] : &priv[v4 & 7]) ^= (uint)(priv[(uint)(int)v5 & 7]);
 priv[v2 & 7] += (uint)(min((int)(uint)4294967295UL, (int)(uint)((int)(uint)(int)v3 % 7)));
 }
 if (++i10 < 3 && ((v0 >> 4) & 1)) goto Ai10; }
 if ((v4 >> 3) & 1) { v1 = (uchar)((uint)((float)((uchar)((uchar)((uint)(uchar)v4 << ((uchar)87UL & 7)) / 10) & 1023) * 0.5f + (float)((uchar)(clz((uchar)v4)) & 255)));
 switch ((uint)(popcount((uint)v0)) % 6) { case 1: { v0 ^= (uchar)((uint)(uchar)((uchar)u0 % ((uchar)v3 | 1)) - (uint)(uchar)((uchar)v3 >> ((uchar)u1 & 7)));
 v1 ^= (uchar)((uchar)(priv[(uchar)u0 & 7]) >> ((uchar)v3 & 7));
 v0 ^= (uchar)((uchar)((uint)(uchar)((uint)(uchar)u1 + (uint)(uchar)v2) + (uint)(uchar)((uint)(uchar)(short)v4 + (uint)(uchar)v2)) >> ((uchar)((char)(uchar)u2 % 7) & 7));
 }
break;
case 2: { priv[v5 & 7] += (uint)((uint)(uint)v3 | (uint)(uint)(char)v1);
 }

case 3: { if ((char)v3 > -40 && (v5 & 6)) { priv[v0 & 7] += (uint)((uint)(long)u0 / 10);
 u0 += (ulong)(min((long)(ulong)u1, (long)(ulong)u2));
 v5 = (uint)((uint)(uint)((int)(uint)(mul_hi((uint)v4, (uint)(long)u0)) >> ((uint)((uint)(uint)(long)u0 | (uint)(uint)(int)u2) & 31)) - (uint)(uint)v4);
 }
 { uint i12, ni12 = ((uint)((uint)(uint)v1 + (uint)(uint)4294967295UL) & 3) + 1; for (i12 = 0; i12 < ni12; i12++) { v0 ^= (uchar)((uint)(uchar)(add_sat((uchar)u1, (uchar)((char)(uchar)v4 % 7))) * (uint)(uchar)(popcount((uchar)u1)));
 v0 ^= (uchar)(clz((uchar)(in[(uchar)3UL % 96])));
 priv[v5 & 7] += (uint)((int)(uint)v1 / (int)(((uint)u1 & 63) + 1));
 }
 v1 ^= i12; }
 *(((char)v2 > -40 && (v3 & 6)) ? &priv[1] : &priv[v2 & 7]) ^= (uint)(rotate((uint)u2, (uint)3536275154UL));
 }

 default: v4 ^= 85; }
 }
 }

{ switch ((uint)((uint)v4 % ((uint)v4 | 1)) % 6) { case 2: { { uint i14 = 0; do { v4 ^= (ushort)((short)(ushort)(hadd((ushort)v5, (ushort)(short)v4)) >> ((ushort)(in[(ushort)((ushort)3UL / ((ushort)(int)v5 | 1)) % 96]) & 15));
 v4 ^= (ushort)(hadd((ushort)(table[(ushort)((uint)(ushort)v0 ^ (uint)(ushort)v1) & 7]), (ushort)v0));
 }
 while (++i14 < 4 && ((u1 >> 1) & 1)); v2 ^= i14; }
 }

case 5: { if ((char)v2 > -40 && (v4 & 6)) { v0 ^= (uchar)((uchar)(priv[(uchar)v0 & 7]) % ((uchar)((char)(uchar)v5 % 7) | 1));
 v5 = (uint)((uint)(in[(uint)((uint)(short)v4 / ((uint)(char)v0 | 1)) % 96]) % ((uint)4294967295UL | 1));
 *((v0 % 5 == 0 || (short)v4 < 0) ? &priv[1] : &priv[v1 & 7]) ^= (uint)(mul_hi((uint)u0, (uint)1565827350UL));
 }
else { priv[v0 & 7] += (uint)(min((int)(uint)v2, (int)(uint)(table[(uint)(char)v1 & 7])));
 priv[v0 & 7] += (uint)(hadd((uint)(short)v4, (uint)((uint)v5 / 10)));
 }
 priv[v1 & 7] += (uint)((uint)(uint)((uint)((float)((uint)v4 & 1023) * 0.5f + (float)((uint)(int)v5 & 255))) ^ (uint)(uint)u0);
 { uint i15, ni15 = ((uint)((uint)(uint)(int)u1 & (uint)(uint)(long)u0) & 3) + 1; for (i15 = 0; i15 < ni15; i15++) { v3 = (uint)(in[(uint)((int)(uint)((uint)(uint)v2 - (uint)(uint)(int)v5) / (int)(((uint)((int)(uint)v3 / (int)(((uint)v0 & 63) + 1)) & 63) + 1)) % 96]);
 priv[v0 & 7] += (uint)(clz((uint)((uint)(uint)2147483648UL ^ (uint)(uint)(int)v3)));
 }
 v4 ^= i15; }
 }

case 0: { { uint i16 = 0; do { priv[v4 & 7] += (uint)((uint)(uint)v3 + (uint)(uint)v2);
 u1 += (uint)((uint)u0 % ((uint)u0 | 1));
 priv[v5 & 7] += (uint)((uint)(uint)v1 ^ (uint)(uint)(int)v5);
 }
 while (++i16 < 4 && ((v0 >> 3) & 1)); v1 ^= i16; }
 }
break;
 default: v5 ^= 85; }
 { uint i17, ni17 = ((uint)((uint)(uint)v1 + (uint)(uint)(int)u1) & 3) + 1; for (i17 = 0; i17 < ni17; i17++) { { uint i18 = 0; if ((char)v1 > -40 && (v4 & 6)) goto Bi18; Ai18: { u1 += (uint)(hadd((uint)((uint)(uint)u0 ^ (uint)(uint)u0), (uint)u0));
 }
 Bi18: { priv[v4 & 7] += (uint)(rotate((uint)((uint)(int)v5 / 10), (uint)((uint)v4 >> ((uint)u2 & 31))));
 }
 if (++i18 < 3 && ((char)v4 > -40 && (v0 & 6))) goto Ai18; }
 *(((uchar)v1 < (uchar)v4) ? &priv[1] : &priv[v2 & 7]) ^= (uint)((int)(uint)u2 >> ((uint)v3 & 31));
 }
 v5 ^= i17; }
 { uint i19 = 0; do { { uint i20, ni20 = ((uint)((uint)(uint)u2 ^ (uint)(uint)u1) & 3) + 1; for (i20 = 0; i20 < ni20; i20++) { v1 ^= (uchar)((uchar)((uint)(uchar)0UL ^ (uint)(uchar)(char)v1) >> ((uchar)((uint)(uchar)v0 * (uint)(uchar)v3) & 7));
 *(((char)v5 > -40 && (v3 & 6)) ? &priv[1] : &priv[v3 & 7]) ^= (uint)((uint)v5 >> ((uint)v5 & 31));
 priv[v5 & 7] += (uint)((uint)(uint)u2 ^ (uint)(uint)2297753029UL);
 }
 v5 ^= i20; }
 }
 while (++i19 < 4 && ((char)u1 > -40 && (u1 & 6))); v0 ^= i19; }
 }

shared[l] = (uint)((uint)(uint)u0 & (uint)(uint)v3); barrier(CLK_LOCAL_MEM_FENCE);
priv[l & 7] ^= shared[(l * 5 + 1) % 40]; barrier(CLK_LOCAL_MEM_FENCE);
ulong h = 0;
h = h * 1099511628211UL + v0;
h = h * 1099511628211UL + v1;
h = h * 1099511628211UL + v2;
h = h * 1099511628211UL + v3;
h = h * 1099511628211UL + v4;
h = h * 1099511628211UL + v5;
h = h * 1099511628211UL + u0;
h = h * 1099511628211UL + u1;
h = h * 1099511628211UL + u2;
for (int i = 0; i < 8; i++) h = h * 31 + priv[i];
out[g] = h ^ h >> 32; }
