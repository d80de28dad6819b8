kernel void good(global int *p)
{
    *p = 1;
}

/* No device has this width. */
__attribute__((intel_reqd_sub_group_size(128))) kernel void huge(global int *p)
{
    *p = 2;
}
