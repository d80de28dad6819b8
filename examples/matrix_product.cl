/* C = A * B for n by n matrices, through tiles in local memory. TILE divides n. */
#define TILE 16

__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void matrix_product(int n, global const float *a,
                           global const float *b, global float *c)
{
    local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int x = get_local_id(0), column = get_global_id(0);
    int y = get_local_id(1), row = get_global_id(1);
    float sum = 0;

    for (int first = 0; first < n; first += TILE) {
        a_tile[y][x] = a[row * n + first + x];
        b_tile[y][x] = b[(first + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}
