// IGC puts block Ai4 of an irreducible loop after what follows the loop, barriers included. So the
// lanes that leave the loop first signal those barriers while the others wait at Ai4's join. The
// first thread signals each four times, for lanes 0x480, 0x4041, 0x2100 and 0x9a3e.
// IGC system: C7
// IGC current: C7
constant uint table[8] = {3, 141, 59265, 358979323, 0xffffffff, 0x80000000, 0, 77};
 uint walk(uint a, uint b) { for (uint i = 0; i < (b & 3); i++) { if (a % 3 == 1) return a ^ i; a = a * 5 + b; } return a; }
kernel void k70(global uint *out, global const uint *in, global uchar *own, global uchar *alias,
local uint *shared, uint seed, char a1, ulong a2, short a3, float a4) {
uint g = get_global_id(0), l = get_local_id(0), priv[8];
for (int i = 0; i < 8; i++) priv[i] = in[g] * (i + 1);
ushort v0 = (ushort)(in[(g + 0) % 96] * 675083301366334671UL >> 3);
ulong v1 = (ulong)(in[(g + 1) % 96] * 57172583418485269UL >> 3);
uint v2 = (uint)(in[(g + 2) % 96] * 254889996629826253UL >> 3);
uchar v3 = (uchar)(in[(g + 3) % 96] * 641790928812300209UL >> 3);
uchar v4 = (uchar)(in[(g + 4) % 96] * 153540110946965195UL >> 3);
uint v5 = (uint)(in[(g + 5) % 96] * 483234416758609303UL >> 3);
uint v6 = (uint)(in[(g + 6) % 96] * 623368384275146405UL >> 3);
uchar v7 = (uchar)(in[(g + 7) % 96] * 658218672219201985UL >> 3);
uint v8 = (uint)(in[(g + 8) % 96] * 645932661389961785UL >> 3);
uint v9 = (uint)(in[(g + 9) % 96] * 786295579237787695UL >> 3);
uchar v10 = (uchar)(in[(g + 10) % 96] * 118815142829102475UL >> 3);
uint v11 = (uint)(in[(g + 11) % 96] * 658553823394250641UL >> 3);
ushort v12 = (ushort)(in[(g + 12) % 96] * 216600546420708679UL >> 3);
uchar v13 = (uchar)(in[(g + 13) % 96] * 112329807459873283UL >> 3);
uchar v14 = (uchar)(in[(g + 14) % 96] * 821007817303980841UL >> 3);
ulong v15 = (ulong)(in[(g + 15) % 96] * 650672341429448759UL >> 3);
ulong v16 = (ulong)(in[(g + 16) % 96] * 713669474309506485UL >> 3);
uchar v17 = (uchar)(in[(g + 17) % 96] * 572326941654889951UL >> 3);
ushort v18 = (ushort)(in[(g + 18) % 96] * 613031705966457173UL >> 3);
uchar v19 = (uchar)(in[(g + 19) % 96] * 896083772107567231UL >> 3);
uint v20 = (uint)(in[(g + 20) % 96] * 536802404325913327UL >> 3);
ulong v21 = (ulong)(in[(g + 21) % 96] * 1064655428063289809UL >> 3);
uchar v22 = (uchar)(in[(g + 22) % 96] * 416876077521298481UL >> 3);
uint v23 = (uint)(in[(g + 23) % 96] * 286416350757095341UL >> 3);
ulong u0 = (seed + (ulong)get_group_id(0)) * 1705916947U;
uint u1 = (seed + (uint)get_group_id(0)) * 386046157U;
uint u2 = (seed + (uint)get_group_id(0)) * 1501079115U;
{ v16 ^= (ulong)(hadd((ulong)((long)(ulong)v3 >> ((ulong)u1 & 63)), (ulong)(walk((uint)(ulong)((ulong)v2 >> ((ulong)u2 & 63)), (uint)(ulong)((ulong)(ulong)1UL * (ulong)(ulong)(int)u1)))));
 }

{ *(((uchar)v7 < (uchar)v4) ? &priv[1] : &priv[v12 & 7]) ^= (uint)(hadd((uint)u1, (uint)u1));
 { uint i1, ni1 = ((uint)((int)(uint)v21 % 7) & 3) + 1; for (i1 = 0; i1 < ni1; i1++) { v1 ^= (ulong)((ulong)(ulong)v11 ^ (ulong)(ulong)v4);
 }
 v20 ^= i1; }
 }

shared[l] = (uint)((uint)((float)((uint)v14 & 1023) * 0.5f + (float)((uint)438892467UL & 255))); barrier(CLK_LOCAL_MEM_FENCE);
priv[l & 7] ^= shared[(l * 5 + 1) % 40]; barrier(CLK_LOCAL_MEM_FENCE);
{ v6 = (uint)((uint)(uint)(popcount((uint)(long)v16)) | (uint)(uint)v6);
 { uint i2, ni2 = ((uint)((uint)(uint)(long)v15 & (uint)(uint)v11) & 3) + 1; for (i2 = 0; i2 < ni2; i2++) { u2 += (uint)((int)(uint)u2 / (int)(((uint)u0 & 63) + 1));
 { uint i3 = 0; if ((uchar)v11 < (uchar)v4) goto Bi3; Ai3: { v23 = (uint)((uint)(uint)v13 << ((uint)(int)u1 & 31));
 }
 Bi3: { u2 += (uint)((int)(uint)(in[(uint)u2 % 96]) >> ((uint)2147483648UL & 31));
 *(((v15 >> 4) & 1) ? &priv[1] : &priv[v17 & 7]) ^= (uint)(hadd((uint)0UL, (uint)v2));
 v17 ^= (uchar)((uint)(uchar)((char)(uchar)v8 / (char)(((uchar)u0 & 63) + 1)) ^ (uint)(uchar)v3);
 }
 if (++i3 < 3 && ((uchar)v8 < (uchar)v4)) goto Ai3; }
 }
 v23 ^= i2; }
 { uint i4 = 0; if (v11 % 5 == 0 || (short)v0 < 0) goto Bi4; Ai4: { *(((v16 >> 2) & 1) ? &priv[1] : &priv[v10 & 7]) ^= (uint)(priv[(uint)(char)v3 & 7]);
 *((v12 % 5 == 0 || (short)v4 < 0) ? &priv[1] : &priv[v8 & 7]) ^= (uint)((uint)(uint)247074472UL * (uint)(uint)u0);
 }
 Bi4: { v10 = (uchar)(rotate((uchar)((uchar)(int)u2 >> ((uchar)(int)v5 & 7)), (uchar)(clz((uchar)(int)v8))));
 v7 ^= (uchar)((uint)(uchar)(int)v20 + (uint)(uchar)(hadd((uchar)u2, (uchar)u2)));
 }
 if (++i4 < 3 && ((char)v8 > -40 && (v14 & 6))) goto Ai4; }
 }

{ *(((char)v10 > -40 && (v7 & 6)) ? &priv[1] : &priv[v17 & 7]) ^= (uint)((uint)(uint)(int)u1 ^ (uint)(uint)u2);
 if (v1 % 5 == 0 || (short)v12 < 0) { v23 ^= (uint)((uint)((int)(uint)((uint)(uint)(char)v19 ^ (uint)(uint)v23) % 7) / 10);
 }
else { switch ((uint)((uint)(uint)4294967295UL - (uint)(uint)978567542UL) % 6) { case 5: { *(((v16 >> 4) & 1) ? &priv[1] : &priv[v4 & 7]) ^= (uint)((uint)1UL / 10);
 v2 = (uint)(hadd((uint)((uint)(uint)u2 * (uint)(uint)(long)u0), (uint)((uint)(uint)(int)v20 - (uint)(uint)v22)));
 v9 = (uint)((uint)(uint)((uint)(uint)((uint)(uint)(char)v17 | (uint)(uint)(int)u1) ^ (uint)(uint)1UL) << ((uint)((uint)((int)(uint)u1 / (int)(((uint)2111818697UL & 63) + 1)) / ((uint)((uint)(uint)v0 * (uint)(uint)u0) | 1)) & 31));
 }
break;
case 4: { *(((char)v7 > -40 && (v8 & 6)) ? &priv[1] : &priv[v4 & 7]) ^= (uint)((int)(uint)v13 % 7);
 }
break;
case 3: { v17 ^= (uchar)((uint)(uchar)(int)v9 & (uint)(uchar)((uint)(uchar)(mul_hi((uchar)v17, (uchar)0UL)) + (uint)(uchar)v14));
 v18 ^= (ushort)((uint)(ushort)v13 * (uint)(ushort)v1);
 v12 ^= (ushort)((uint)(ushort)(popcount((ushort)((uint)((float)((ushort)(short)v0 & 1023) * 0.5f + (float)((ushort)v15 & 255))))) + (uint)(ushort)((ushort)((uint)(ushort)v13 & (uint)(ushort)32768UL) / 10));
 }

 default: v18 ^= 85; }
 { uint i6 = 0; if ((char)u1 > -40 && (u0 & 6)) goto Bi6; Ai6: { priv[v5 & 7] += (uint)((uint)(uint)v1 + (uint)(uint)u0);
 }
 Bi6: { u2 += (uint)((uint)((float)((uint)u0 & 1023) * 0.5f + (float)((uint)u2 & 255)));
 v14 ^= (uchar)((uint)(uchar)0UL + (uint)(uchar)((uint)(uchar)u0 | (uint)(uchar)v1));
 }
 if (++i6 < 3 && (v20 % 5 == 0 || (short)v13 < 0)) goto Ai6; }
 }
 }

shared[l] = (uint)((uint)4294967295UL >> ((uint)v23 & 31)); barrier(CLK_LOCAL_MEM_FENCE);
priv[l & 7] ^= shared[(l * 5 + 1) % 40]; barrier(CLK_LOCAL_MEM_FENCE);
{ { uint i7 = 0; do { u2 += (uint)(in[(uint)(long)u0 % 96]);
 { uint i8 = 0; if ((char)v10 > -40 && (v13 & 6)) goto Bi8; Ai8: { priv[v6 & 7] += (uint)(popcount((uint)v2));
 }
 Bi8: { u0 += (ulong)((ulong)(ulong)((ulong)(ulong)u0 * (ulong)(ulong)(long)u0) * (ulong)(ulong)((ulong)9223372036854775808UL / 10));
 }
 if (++i8 < 3 && ((uchar)v22 < (uchar)v19)) goto Ai8; }
 }
 while (++i7 < 4 && (u2 % 5 == 0 || (short)u0 < 0)); v8 ^= i7; }
 { uint i9 = 0; do { v14 = (uchar)(popcount((uchar)((uint)(uchar)(in[(uchar)u1 % 96]) - (uint)(uchar)((uint)(uchar)(int)v2 * (uint)(uchar)v16))));
 priv[v12 & 7] += (uint)(min((int)(uint)(long)v16, (int)(uint)(in[(uint)(char)v3 % 96])));
 }
 while (++i9 < 4 && ((char)v23 > -40 && (v1 & 6))); v15 ^= i9; }
 }

{ switch ((uint)((uint)((float)((uint)(int)v8 & 1023) * 0.5f + (float)((uint)v6 & 255))) % 6) { case 0: { v17 ^= (uchar)((uint)(uchar)((uint)(uchar)u2 * (uint)(uchar)1UL) + (uint)(uchar)(min((char)(uchar)v12, (char)(uchar)128UL)));
 v17 ^= (uchar)(clz((uchar)((uint)((float)((uchar)(long)u0 & 1023) * 0.5f + (float)((uchar)128UL & 255)))));
 }

case 5: { switch ((uint)((int)(uint)u0 % 7) % 6) { case 5: { priv[v0 & 7] += (uint)(((v20 >> 0) & 1) ? (uint)((uint)(uint)v6 ^ (uint)(uint)(long)u0) : (uint)594432877UL);
 v18 ^= (ushort)((ushort)(long)v21 / ((ushort)((uint)(ushort)((ushort)(long)u0 >> ((ushort)v9 & 15)) + (uint)(ushort)(min((short)(ushort)u1, (short)(ushort)v10))) | 1));
 }

case 4: { v6 = (uint)((uint)(char)v13 / 10);
 priv[v16 & 7] += (uint)(mul_hi((uint)(popcount((uint)(int)u2)), (uint)((uint)4294967295UL % ((uint)(int)v11 | 1))));
 priv[v19 & 7] += (uint)(((uchar)v9 < (uchar)v22) ? (uint)v4 : (uint)((uint)(uint)1884623182UL << ((uint)u1 & 31)));
 }
break;
case 3: { *(((char)v11 > -40 && (v5 & 6)) ? &priv[1] : &priv[v16 & 7]) ^= (uint)((uint)(uint)(char)v3 << ((uint)1UL & 31));
 }
break;
 default: v6 ^= 85; }
 v19 = (uchar)(table[(uchar)(clz((uchar)v13)) & 7]);
 }

case 2: { { uint i12 = 0; if ((uchar)v6 < (uchar)v5) goto Bi12; Ai12: { v18 ^= (ushort)((ushort)((uint)(ushort)v20 + (uint)(ushort)((uint)(ushort)v6 << ((ushort)v3 & 15))) >> ((ushort)v22 & 15));
 *(((uchar)v7 < (uchar)v12) ? &priv[1] : &priv[v16 & 7]) ^= (uint)((int)(uint)0UL % 7);
 v20 ^= (uint)(popcount((uint)(popcount((uint)u2))));
 }
 Bi12: { v6 ^= (uint)(popcount((uint)(hadd((uint)(clz((uint)(char)v7)), (uint)(mul_hi((uint)u0, (uint)(long)u0))))));
 *(((char)v1 > -40 && (v21 & 6)) ? &priv[1] : &priv[v19 & 7]) ^= (uint)((uint)(char)v4 >> ((uint)v21 & 31));
 u2 += (uint)(table[(uint)u1 & 7]);
 }
 if (++i12 < 3 && (v1 % 5 == 0 || (short)v12 < 0)) goto Ai12; }
 { uint i13, ni13 = ((uint)(popcount((uint)1UL)) & 3) + 1; for (i13 = 0; i13 < ni13; i13++) { *((v2 % 5 == 0 || (short)v6 < 0) ? &priv[1] : &priv[v21 & 7]) ^= (uint)(priv[(uint)0UL & 7]);
 v1 ^= (ulong)((ulong)(ulong)v1 ^ (ulong)(ulong)(priv[(ulong)v13 & 7]));
 u2 += (uint)((uint)(int)u2 >> ((uint)u2 & 31));
 }
 v12 ^= i13; }
 switch ((uint)((uint)(uint)0UL | (uint)(uint)v4) % 6) { case 2: { priv[v11 & 7] += (uint)((int)(uint)((uint)u0 >> ((uint)v12 & 31)) >> ((uint)(min((int)(uint)v19, (int)(uint)v9)) & 31));
 v5 = (uint)(walk((uint)(uint)(int)u2, (uint)(uint)(in[(uint)(hadd((uint)v15, (uint)v7)) % 96])));
 }

case 4: { priv[v6 & 7] += (uint)((uint)776071686UL / ((uint)(table[(uint)v16 & 7]) | 1));
 v0 ^= (ushort)(add_sat((ushort)v18, (ushort)((uint)(ushort)(char)v13 ^ (uint)(ushort)((ushort)u0 / 10))));
 }
break;
case 1: { v21 = (ulong)((ulong)(ulong)((ulong)(ulong)u0 << ((ulong)3UL & 63)) ^ (ulong)(ulong)(walk((uint)(ulong)((ulong)0UL / ((ulong)v18 | 1)), (uint)(ulong)((ulong)(ulong)1UL + (ulong)(ulong)u2))));
 u0 += (ulong)((long)(ulong)((long)(ulong)u0 % 7) >> ((ulong)(int)u1 & 63));
 v3 ^= (uchar)((char)(uchar)((uchar)128UL / ((uchar)v6 | 1)) % 7);
 }
break;
 default: v15 ^= 85; }
 }
break;
 default: v18 ^= 85; }
 { uint i15 = 0; if ((v5 >> 2) & 1) goto Bi15; Ai15: { priv[v16 & 7] += (uint)((uint)(uint)1UL + (uint)(uint)((uint)(uint)v9 + (uint)(uint)(int)u2));
 v23 ^= (uint)(popcount((uint)((uint)(uint)v14 ^ (uint)(uint)0UL)));
 }
 Bi15: { *(((v16 >> 3) & 1) ? &priv[1] : &priv[v19 & 7]) ^= (uint)(priv[(uint)u1 & 7]);
 u1 += (uint)(popcount((uint)u0));
 }
 if (++i15 < 3 && ((char)v1 > -40 && (v1 & 6))) goto Ai15; }
 }

shared[l] = (uint)((uint)v1 >> ((uint)4294967295UL & 31)); barrier(CLK_LOCAL_MEM_FENCE);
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
h = h * 1099511628211UL + v12;
h = h * 1099511628211UL + v13;
h = h * 1099511628211UL + v14;
h = h * 1099511628211UL + v15;
h = h * 1099511628211UL + v16;
h = h * 1099511628211UL + v17;
h = h * 1099511628211UL + v18;
h = h * 1099511628211UL + v19;
h = h * 1099511628211UL + v20;
h = h * 1099511628211UL + v21;
h = h * 1099511628211UL + v22;
h = h * 1099511628211UL + v23;
h = h * 1099511628211UL + u0;
h = h * 1099511628211UL + u1;
h = h * 1099511628211UL + u2;
for (int i = 0; i < 8; i++) h = h * 31 + priv[i];
out[g] = h ^ h >> 32; }
