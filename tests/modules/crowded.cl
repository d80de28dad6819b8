/* Keeps more values live in a loop than any register file holds. */

#define EACH_OF_4(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
#define EACH(X) EACH_OF_4(X, 1) EACH_OF_4(X, 2) EACH_OF_4(X, 3) EACH_OF_4(X, 4) EACH_OF_4(X, 5)
#define LOAD(n) float16 v##n = data[id + n];
#define STEP(n) v##n = v##n * factor + (float)i;
#define STORE(n) data[id + n] = v##n;

kernel void crowded(global float16 *data, float factor, int rounds)
{
    size_t id = 64 * get_global_id(0);

    EACH(LOAD)
    for (int i = 0; i < rounds; i++) {
        EACH(STEP)
    }
    EACH(STORE)
}
