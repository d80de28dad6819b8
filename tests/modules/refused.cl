kernel void good(global int *p)
{
    *p = 1;
}

/* No device has this much local memory. */
kernel void huge(global int *p)
{
    volatile local int values[1 << 20];

    values[*p] = 1;
    *p = values[1];
}
