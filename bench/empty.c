/* Linked like the CLI, to measure what starting any process costs. */
int main(void)
{
    return 0;
}
