// A plain SYCL program: a range kernel, a group reduction with local memory, and atomics.
#include <sycl/sycl.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

namespace
{

constexpr int count = 512;
constexpr int group_size = 64;

int wrong_norms(sycl::queue &queue)
{
    std::vector<float> values(count);
    int wrong = 0;

    {
        sycl::buffer buffer(values);

        queue.submit([&](sycl::handler &handler) {
            sycl::accessor out(buffer, handler, sycl::write_only);

            handler.parallel_for(
                count, [=](sycl::id<1> i) { out[i] = sycl::hypot(3.0F * i[0], 4.0F * i[0]); });
        });
    }
    for (int i = 0; i < count; i++)
        wrong += !(std::abs(values[i] - 5.0F * i) <= 1e-5F * i);
    return wrong;
}

int wrong_sums(sycl::queue &queue)
{
    int *sums = sycl::malloc_shared<int>(count + 1, queue);
    int wrong = 0;

    queue.fill(sums, 0, count + 1).wait();
    queue
        .submit([&](sycl::handler &handler) {
            sycl::local_accessor<int> tile(group_size, handler);

            handler.parallel_for(sycl::nd_range<1>(count, group_size), [=](sycl::nd_item<1> item) {
                const int i = item.get_global_id(0);
                const int place = item.get_local_id(0);

                tile[place] = i;
                sycl::group_barrier(item.get_group());
                sums[i] = sycl::reduce_over_group(item.get_group(), i, sycl::plus<>()) -
                          tile[group_size - 1 - place];
                sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(
                    sums[count]) += i;
            });
        })
        .wait();
    for (int i = 0; i < count; i++) {
        const int first = i - i % group_size;
        const int last = first + group_size - 1;

        wrong += sums[i] != (first + last) * group_size / 2 - (last - i % group_size);
    }
    wrong += sums[count] != count * (count - 1) / 2;
    sycl::free(sums, queue);
    return wrong;
}

} // namespace

int main()
{
    sycl::queue queue(sycl::gpu_selector_v);
    const int wrong = wrong_norms(queue) + wrong_sums(queue);

    std::printf("%d results are wrong\n", wrong);
    return wrong != 0;
}
