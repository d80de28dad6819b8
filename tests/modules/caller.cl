int triple(int x);

kernel void apply(global int *values)
{
    values[get_global_id(0)] = triple(values[get_global_id(0)]);
}
