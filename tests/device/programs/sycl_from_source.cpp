// Builds OpenCL C with SYCL's kernel compiler, which calls libocloc, and runs it.
#include <iostream>
#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;

int main()
{
    sycl::queue queue;
    auto source = experimental::create_kernel_bundle_from_source(
        queue.get_context(), experimental::source_language::opencl,
        "kernel void scale(global int *p) { p[get_global_id(0)] = get_global_id(0) * N; }");
    auto bundle =
        experimental::build(source, experimental::properties{experimental::build_options{"-DN=3"}});
    int *values = sycl::malloc_shared<int>(64, queue);

    queue.submit([&](sycl::handler &handler) {
        handler.set_args(values);
        handler.parallel_for(sycl::range{64}, bundle.ext_oneapi_get_kernel("scale"));
    });
    queue.wait();

    sycl::device device = queue.get_device();
    std::cout << values[63] << ' ' << device.ext_oneapi_supports_cl_c_feature("__opencl_c_int64")
              << ' ' << device.ext_oneapi_supports_cl_extension("cl_khr_icd") << '\n';
}
