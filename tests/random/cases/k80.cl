// Debian 12's IGC keeps an index into priv as packed bytes in r44 across an irreducible loop, and
// uses r44 for words inside the loop. So `mov (8) r44:w r43:b` for lane 2 overwrites the byte of
// lane 5, which has left the loop. A later access with such an index passes the end of scratch.
// IGC system: bounds
constant uint table[8] = {3, 141, 59265, 358979323, 0xffffffff, 0x80000000, 0, 77};
__attribute__((noinline)) uint walk(uint a, uint b) { for (uint i = 0; i < (b & 3); i++) { if (a % 3 == 1) return a ^ i; a = a * 5 + b; } return a; }
kernel void k80(global uint *out, global const uint *in, global uchar *own, global uchar *alias,
local uint *shared, uint seed, char a1, ulong a2, short a3, float a4) {
uint g = get_global_id(0), l = get_local_id(0), priv[8];
for (int i = 0; i < 8; i++) priv[i] = in[g] * (i + 1);
uint v0 = (uint)(in[(g + 0) % 96] * 522426127328109033UL >> 3);
ulong v1 = (ulong)(in[(g + 1) % 96] * 570676188947045801UL >> 3);
ushort v2 = (ushort)(in[(g + 2) % 96] * 221627066623742125UL >> 3);
ushort v3 = (ushort)(in[(g + 3) % 96] * 957525836799936057UL >> 3);
uint v4 = (uint)(in[(g + 4) % 96] * 103262135195682961UL >> 3);
uchar v5 = (uchar)(in[(g + 5) % 96] * 269994569866640081UL >> 3);
uchar v6 = (uchar)(in[(g + 6) % 96] * 23048408383056553UL >> 3);
ushort v7 = (ushort)(in[(g + 7) % 96] * 307561941063128867UL >> 3);
ushort v8 = (ushort)(in[(g + 8) % 96] * 470004432418529211UL >> 3);
uint v9 = (uint)(in[(g + 9) % 96] * 1040009324693109701UL >> 3);
uint v10 = (uint)(in[(g + 10) % 96] * 437044206528211577UL >> 3);
ushort v11 = (ushort)(in[(g + 11) % 96] * 131122829224264523UL >> 3);
uint u0 = (seed + (uint)get_group_id(0)) * 1423700469U;
ulong u1 = (seed + (ulong)get_group_id(0)) * 554816811U;
uint u2 = (seed + (uint)get_group_id(0)) * 208665033U;
{ if (v8 % 5 == 0 || (short)v5 < 0) { v1 = (ulong)(min((long)(ulong)((uint)((float)((ulong)((ulong)v8 / ((ulong)9223372036854775808UL | 1)) & 1023) * 0.5f + (float)((ulong)(short)v3 & 255))), (long)(ulong)(table[(ulong)(add_sat((ulong)u2, (ulong)(int)v4)) & 7])));
 }
else { *(((uchar)v7 < (uchar)v10) ? &priv[1] : &priv[v1 & 7]) ^= (uint)((uint)v0 >> ((uint)2147483648UL & 31));
 }
 }

{ u1 += (ulong)(hadd((ulong)((ulong)(ulong)u1 + (ulong)(ulong)1UL), (ulong)(popcount((ulong)(int)u0))));
 }

shared[l] = (uint)(popcount((uint)(short)v7)); barrier(CLK_LOCAL_MEM_FENCE);
priv[l & 7] ^= shared[(l * 5 + 1) % 40]; barrier(CLK_LOCAL_MEM_FENCE);
{ if ((uchar)v8 < (uchar)v11) { u2 += (uint)((u1 % 5 == 0 || (short)u0 < 0) ? (uint)3UL : (uint)(long)u1);
 *(((char)v5 > -40 && (v8 & 6)) ? &priv[1] : &priv[v11 & 7]) ^= (uint)((uint)((float)((uint)u1 & 1023) * 0.5f + (float)((uint)v6 & 255)));
 switch ((uint)((int)(uint)v8 >> ((uint)v0 & 31)) % 6) { case 2: { switch ((uint)((int)(uint)v7 % 7) % 6) { case 1: { v3 = (ushort)(min((short)(ushort)((uint)((float)((ushort)30129UL & 1023) * 0.5f + (float)((ushort)u2 & 255))), (short)(ushort)v5));
 }

case 4: { v5 ^= (uchar)((uint)((float)((uchar)(mul_hi((uchar)(char)v6, (uchar)(mul_hi((uchar)0UL, (uchar)u0)))) & 1023) * 0.5f + (float)((uchar)((uchar)((uint)(uchar)(short)v7 ^ (uint)(uchar)(short)v2) >> ((uchar)(priv[(uchar)v10 & 7]) & 7)) & 255)));
 }

case 3: { *(((uchar)v8 < (uchar)v4) ? &priv[1] : &priv[v8 & 7]) ^= (uint)(min((int)(uint)v10, (int)(uint)u1));
 v0 ^= (uint)((uint)(uint)v6 - (uint)(uint)(((v11 >> 5) & 1) ? (uint)v9 : (uint)((uint)1373504641UL / ((uint)u0 | 1))));
 }
break;
 default: v5 ^= 85; }
 priv[v7 & 7] += (uint)((uint)(uint)(table[(uint)(char)v5 & 7]) << ((uint)u2 & 31));
 }
break;
case 4: { v11 ^= (ushort)((ushort)(priv[(ushort)359UL & 7]) / 10);
 }

case 5: { if (v2 % 5 == 0 || (short)v1 < 0) { v3 ^= (ushort)((ushort)(rotate((ushort)65535UL, (ushort)(rotate((ushort)v11, (ushort)v3)))) / ((ushort)(mul_hi((ushort)v9, (ushort)v9)) | 1));
 priv[v6 & 7] += (uint)(hadd((uint)((uint)(uint)v11 * (uint)(uint)v3), (uint)(short)v2));
 }
else { *(((char)v6 > -40 && (v10 & 6)) ? &priv[1] : &priv[v9 & 7]) ^= (uint)(rotate((uint)(int)u0, (uint)u0));
 v6 ^= (uchar)((char)(uchar)(rotate((uchar)206UL, (uchar)(min((char)(uchar)v10, (char)(uchar)v8)))) >> ((uchar)(((uchar)v5 < (uchar)v9) ? (uchar)v6 : (uchar)(long)u1) & 7));
 u0 += (uint)(min((int)(uint)u2, (int)(uint)((uint)u2 / ((uint)65338985UL | 1))));
 }
 }
break;
 default: v5 ^= 85; }
 }
 v7 ^= (ushort)((uint)(ushort)((uint)(ushort)((uint)((float)((ushort)(long)u1 & 1023) * 0.5f + (float)((ushort)v11 & 255))) | (uint)(ushort)v3) * (uint)(ushort)((uint)(ushort)(char)v5 + (uint)(ushort)v6));
 }

{ switch ((uint)((uint)u2 / ((uint)u0 | 1)) % 6) { case 4: { { uint i4 = 0; do { v1 ^= (ulong)((ulong)(ulong)v5 + (ulong)(ulong)(priv[(ulong)((long)(ulong)v10 >> ((ulong)(char)v6 & 63)) & 7]));
 v11 ^= (ushort)(mul_hi((ushort)(in[(ushort)v4 % 96]), (ushort)(mul_hi((ushort)(walk((uint)(ushort)(int)v10, (uint)(ushort)(int)v4)), (ushort)v2))));
 priv[v7 & 7] += (uint)(mul_hi((uint)(mul_hi((uint)v8, (uint)v1)), (uint)(priv[(uint)(int)v10 & 7])));
 }
 while (++i4 < 4 && ((v4 >> 2) & 1)); v11 ^= i4; }
 if ((uchar)v5 < (uchar)v2) { v10 = (uint)((uint)(min((int)(uint)v2, (int)(uint)4294967295UL)) >> ((uint)((uint)(walk((uint)(uint)v2, (uint)(uint)v5)) / ((uint)u1 | 1)) & 31));
 }
 { uint i5, ni5 = ((uint)((uint)(uint)3UL - (uint)(uint)(short)v7) & 3) + 1; for (i5 = 0; i5 < ni5; i5++) { v0 = (uint)((uint)(uint)u0 & (uint)(uint)(rotate((uint)4294967295UL, (uint)(int)v4)));
 }
 v4 ^= i5; }
 }
break;
case 0: { u0 += (uint)(popcount((uint)(table[(uint)u2 & 7])));
 }
break;
case 5: { v1 = (ulong)(add_sat((ulong)(short)v3, (ulong)((ulong)(ulong)((ulong)(ulong)v7 + (ulong)(ulong)u1) << ((ulong)(int)v9 & 63))));
 }
break;
 default: v4 ^= 85; }
 }

shared[l] = (uint)((int)(uint)0UL >> ((uint)1UL & 31)); barrier(CLK_LOCAL_MEM_FENCE);
priv[l & 7] ^= shared[(l * 5 + 1) % 40]; barrier(CLK_LOCAL_MEM_FENCE);
{ { uint i6, ni6 = ((uint)((uint)((float)((uint)u2 & 1023) * 0.5f + (float)((uint)2147483648UL & 255))) & 3) + 1; for (i6 = 0; i6 < ni6; i6++) { { uint i7, ni7 = ((uint)((int)(uint)u1 / (int)(((uint)(int)u0 & 63) + 1)) & 3) + 1; for (i7 = 0; i7 < ni7; i7++) { { uint i8 = 0; do { v1 ^= (ulong)((ulong)(ulong)1UL ^ (ulong)(ulong)((long)(ulong)v7 >> ((ulong)((ulong)(ulong)u1 ^ (ulong)(ulong)3UL) & 63)));
 v11 = (ushort)((ushort)3UL / ((ushort)(table[(ushort)v0 & 7]) | 1));
 v8 ^= (ushort)(add_sat((ushort)v5, (ushort)((uint)(ushort)v9 ^ (uint)(ushort)(hadd((ushort)v6, (ushort)v1)))));
 }
 while (++i8 < 4 && ((u1 >> 5) & 1)); v8 ^= i8; }
 }
 v0 ^= i7; }
 { uint i9 = 0; if ((char)v8 > -40 && (v7 & 6)) goto Bi9; Ai9: { u0 += (uint)((uint)(min((int)(uint)u1, (int)(uint)(int)u0)) / ((uint)(min((int)(uint)u0, (int)(uint)u2)) | 1));
 v6 ^= (uchar)(walk((uint)(uchar)((uchar)v1 / ((uchar)0UL | 1)), (uint)(uchar)((uint)(uchar)u2 ^ (uint)(uchar)((uint)(uchar)v11 + (uint)(uchar)3UL))));
 }
 Bi9: { priv[v6 & 7] += (uint)(popcount((uint)u2));
 }
 if (++i9 < 3 && (v5 % 5 == 0 || (short)v3 < 0)) goto Ai9; }
 }
 v9 ^= i6; }
 }

{ *(((uchar)v9 < (uchar)v10) ? &priv[1] : &priv[v7 & 7]) ^= (uint)((int)(uint)v4 / (int)(((uint)(short)v11 & 63) + 1));
 { uint i10, ni10 = ((uint)((uint)(uint)2147483648UL + (uint)(uint)u0) & 3) + 1; for (i10 = 0; i10 < ni10; i10++) { if ((v0 >> 2) & 1) { *(((uchar)v10 < (uchar)v4) ? &priv[1] : &priv[v8 & 7]) ^= (uint)(in[(uint)1UL % 96]);
 *(((v0 >> 4) & 1) ? &priv[1] : &priv[v10 & 7]) ^= (uint)(min((int)(uint)1UL, (int)(uint)(short)v11));
 }
 }
 v4 ^= i10; }
 }

shared[l] = (uint)(hadd((uint)v1, (uint)v7)); barrier(CLK_LOCAL_MEM_FENCE);
priv[l & 7] ^= shared[(l * 5 + 1) % 40]; barrier(CLK_LOCAL_MEM_FENCE);
ulong h = 0;
h = h * 1099511628211UL + v0;
h = h * 1099511628211UL + v1;
h = h * 1099511628211UL + v2;
h = h * 1099511628211UL + v3;
h = h * 1099511628211UL + v4;
h = h * 1099511628211UL + v5;
h = h * 1099511628211UL + v6;
h = h * 1099511628211UL + v7;
h = h * 1099511628211UL + v8;
h = h * 1099511628211UL + v9;
h = h * 1099511628211UL + v10;
h = h * 1099511628211UL + v11;
h = h * 1099511628211UL + u0;
h = h * 1099511628211UL + u1;
h = h * 1099511628211UL + u2;
for (int i = 0; i < 8; i++) h = h * 31 + priv[i];
out[g] = h ^ h >> 32; }
