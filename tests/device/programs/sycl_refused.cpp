// A kernel that spvgen refuses. Prints the runtime's exception, which must hold the build log.
#include <iostream>
#include <sycl/sycl.hpp>

int main()
{
    sycl::queue queue;
    int *value = sycl::malloc_shared<int>(1, queue);

    try {
        queue.single_task([=] {
#ifdef __SYCL_DEVICE_ONLY__
            asm volatile("no_such_instruction (M1, 16) %0(0,0)<1>" : "=rw"(*value));
#endif
            ++*value;
        }).wait();
    } catch (const sycl::exception &error) {
        std::cout << error.what() << '\n';
        return 1;
    }
}
