// Bindless images. Each case returns how many of its results differ from the host's.
#include <algorithm>
#include <iostream>
#include <sycl/sycl.hpp>

namespace bindless = sycl::ext::oneapi::experimental;
using bindless::sampled_image_handle, bindless::unsampled_image_handle;
using sycl::addressing_mode, sycl::filtering_mode, sycl::image_channel_type;
using sycl::float2, sycl::float3, sycl::float4, sycl::int2, sycl::int3, sycl::int4;

constexpr int WIDTH = 8, HEIGHT = 4, DEPTH = 3, TEXELS = WIDTH * HEIGHT, ITEMS = 40;
constexpr auto NORMALISED = sycl::coordinate_normalization_mode::normalized;
constexpr auto IN_TEXELS = sycl::coordinate_normalization_mode::unnormalized;

static sycl::queue queue{sycl::property::queue::in_order()};

// Channel c of texel n holds first + 4n + c.
template <typename T> struct Image {
    bindless::image_descriptor description;
    bindless::image_mem_handle memory;

    Image(bindless::image_descriptor given, int first)
        : description(given), memory(bindless::alloc_image_mem(given, queue))
    {
        std::vector<T> values(TEXELS * DEPTH * 4);

        for (size_t i = 0; i < values.size(); i++)
            values[i] = T(first + i / given.num_channels * 4 + i % given.num_channels);
        queue.ext_oneapi_copy(values.data(), memory, description).wait();
    }

    unsampled_image_handle plain()
    {
        return bindless::create_image(memory, description, queue);
    }

    sampled_image_handle sampled(addressing_mode addressing,
                                 sycl::coordinate_normalization_mode units = IN_TEXELS,
                                 filtering_mode filter = filtering_mode::nearest)
    {
        return bindless::create_image(memory, {addressing, units, filter}, description, queue);
    }
};

static Image<float> floats(int first)
{
    return {{{WIDTH, HEIGHT}, 4, image_channel_type::fp32}, first};
}

template <typename Kernel, typename Model> static int count_wrong(Kernel kernel, Model model)
{
    float *results = sycl::malloc_shared<float>(ITEMS, queue);
    int wrong = 0;

    queue
        .parallel_for(sycl::nd_range<1>(ITEMS, ITEMS),
                      [=](sycl::nd_item<1> item) {
                          results[item.get_global_id(0)] = kernel(int(item.get_global_id(0)));
                      })
        .wait();
    for (int i = 0; i < ITEMS; i++)
        wrong += results[i] != float(model(i));
    return wrong;
}

static int2 place(int i)
{
    return {i % WIDTH, i / WIDTH % HEIGHT};
}
static float2 centre(int i)
{
    return place(i).convert<float>() + 0.5f;
}

static int fetch()
{
    const auto row =
        Image<int>({sycl::range<1>(WIDTH), 1, image_channel_type::signed_int32}, -9).plain();
    const auto plane = floats(100).plain();
    const auto volume =
        Image<sycl::half>({{WIDTH, HEIGHT, DEPTH}, 2, image_channel_type::fp16}, 0).plain();

    return count_wrong(
        [=](int i) {
            return bindless::fetch_image<int>(row, i % WIDTH) +
                   bindless::fetch_image<float4>(plane, place(i)).w() +
                   bindless::fetch_image<sycl::half2>(volume, int3(place(i), i % DEPTH)).y();
        },
        [](int i) {
            return -9 + i % WIDTH * 4 + 103 + i % TEXELS * 4 +
                   (i % DEPTH * TEXELS + i % TEXELS) * 4 + 1;
        });
}

// Halfway between two texels of a row, which repeats.
static int sample()
{
    const auto image =
        floats(0).sampled(addressing_mode::repeat, NORMALISED, filtering_mode::linear);

    return count_wrong(
        [=](int i) {
            const float2 at = (centre(i) + float2(0.5f, 0)) / float2(WIDTH, HEIGHT);
            return bindless::sample_image<float4>(image, at).y();
        },
        [](int i) { return i % TEXELS * 4 + 1 + (i % WIDTH == WIDTH - 1 ? -2 * (WIDTH - 1) : 2); });
}

static int sample_integers()
{
    Image<unsigned> image({{WIDTH, HEIGHT}, 4, image_channel_type::unsigned_int32}, 7);
    const auto edged = image.sampled(addressing_mode::clamp_to_edge);
    const auto bordered = image.sampled(addressing_mode::clamp);

    return count_wrong(
        [=](int i) {
            const float2 at(i - 4.5f, 0.5f);
            return bindless::sample_image<sycl::uint4>(edged, at).x() +
                   1000 * bindless::sample_image<sycl::uint4>(bordered, at).x();
        },
        [](int i) {
            const int x = std::clamp(i - 5, 0, WIDTH - 1);
            return (7 + 4 * x) * (x == i - 5 ? 1001 : 1);
        });
}

static int fetch_sampled()
{
    const auto image = floats(5).sampled(addressing_mode::clamp_to_edge);

    return count_wrong([=](int i) { return bindless::fetch_image<float4>(image, place(i)).z(); },
                       [](int i) { return 7 + i % TEXELS * 4; });
}

// The integers' fetch takes no notice of the sampler.
static int fetch_sampled_integers()
{
    const auto image = Image<int>({{WIDTH, HEIGHT}, 4, image_channel_type::signed_int32}, 5)
                           .sampled(addressing_mode::repeat, NORMALISED);

    return count_wrong([=](int i) { return bindless::fetch_image<int4>(image, place(i)).z(); },
                       [](int i) { return 7 + i % TEXELS * 4; });
}

// Each lane chooses where to write, and a second kernel reads that.
static int store()
{
    const auto even = floats(0).plain(), odd = floats(1000).plain();
    const int wrong = count_wrong(
        [=](int i) {
            if (i < TEXELS)
                bindless::write_image(i % 2 ? odd : even, place(i), float4(0, -i, 0, 0));
            return i;
        },
        [](int i) { return i; });

    return wrong +
           count_wrong([=](int i) { return bindless::fetch_image<float4>(odd, place(i)).y(); },
                       [](int i) { return i % 2 ? -(i % TEXELS) : 1001 + i % TEXELS * 4; });
}

// Texels of one or two narrow channels must be widened with their own sign.
template <typename Texel, typename Channel> static int store_narrow(image_channel_type type)
{
    const auto image =
        Image<Channel>({{WIDTH, HEIGHT}, sizeof(Texel) / sizeof(Channel), type}, 0).plain();
    const int wrong = count_wrong(
        [=](int i) {
            bindless::write_image(image, place(i), Texel(Channel(5 - i % TEXELS)));
            return i;
        },
        [](int i) { return i; });

    return wrong +
           count_wrong(
               [=](int i) {
                   return sycl::vec<Channel, 2>(bindless::fetch_image<Texel>(image, place(i))).y();
               },
               [](int i) { return Channel(5 - i % TEXELS); });
}

static int narrow()
{
    return store_narrow<int8_t, int8_t>(image_channel_type::signed_int8) +
           store_narrow<sycl::uchar2, uint8_t>(image_channel_type::unsigned_int8) +
           store_narrow<sycl::short2, int16_t>(image_channel_type::signed_int16) +
           store_narrow<uint16_t, uint16_t>(image_channel_type::unsigned_int16) +
           store_narrow<sycl::half, sycl::half>(image_channel_type::fp16);
}

static int arrays()
{
    Image<float> image(
        {{WIDTH, HEIGHT}, 4, image_channel_type::fp32, bindless::image_type::array, 1, DEPTH}, 0);
    const auto plain = image.plain();
    const auto sampled = image.sampled(addressing_mode::clamp_to_edge);
    const int wrong = count_wrong(
        [=](int i) {
            const float4 old = bindless::fetch_image_array<float4>(plain, place(i), i / TEXELS);
            bindless::write_image_array(plain, place(i), 2 - i / TEXELS * 2, -old);
            return i < WIDTH ? 0 : old.x();
        },
        [](int i) { return i < WIDTH ? 0 : 4 * i; });

    return wrong + count_wrong(
                       [=](int i) {
                           return bindless::sample_image_array<float4>(sampled, centre(i % 24 + 8),
                                                                       1 + i % 2)
                               .x();
                       },
                       [](int i) { return i % 2 ? -4 * (i % 24 + 8) : 4 * (TEXELS + i % 24 + 8); });
}

// A renderer's table of textures.
struct Texture {
    sampled_image_handle handle;
    bool is_grey;
};

__attribute__((noinline)) static float look_up(const Texture &texture, float2 at)
{
    return texture.is_grey ? bindless::sample_image<float>(texture.handle, at)
                           : bindless::sample_image<float4>(texture.handle, at).x();
}

static int table()
{
    constexpr int COUNT = 5;
    Texture *textures = sycl::malloc_shared<Texture>(COUNT, queue);

    for (int n = 0; n < COUNT; n++) {
        Image<float> image({{WIDTH, HEIGHT}, n < 2 ? 1U : 4U, image_channel_type::fp32}, 1000 * n);
        textures[n] = {
            image.sampled(n % 2 ? addressing_mode::clamp : addressing_mode::clamp_to_edge), n < 2};
    }
    return count_wrong(
        [=](int i) {
            float sum = look_up(textures[2], centre(i));
            for (int k = 0; k < i % 3; k++)
                sum += look_up(textures[(i + k) % COUNT], float2(i % 11 + 0.5f, 0.5f));
            return sum;
        },
        [](int i) {
            int sum = 2000 + i % TEXELS * 4;
            for (int k = 0; k < i % 3; k++) {
                const int n = (i + k) % COUNT;
                sum += n % 2 && i % 11 >= WIDTH ? 0 : 1000 * n + 4 * std::min(i % 11, WIDTH - 1);
            }
            return sum;
        });
}

// The runtime makes no mipmaps on Level Zero, so the one level answers for all.
static int levels()
{
    const auto image = floats(0).sampled(addressing_mode::repeat, NORMALISED);

    return count_wrong(
        [=](int i) {
            const float2 at = centre(i) / float2(WIDTH, HEIGHT);
            return bindless::sample_mipmap<float4>(image, at, i % 2).x() +
                   1000 *
                       bindless::sample_mipmap<float4>(image, at, float2(0.3f, i), float2(0)).x();
        },
        [](int i) { return 1001 * 4 * (i % TEXELS); });
}

// An image over memory that the program has allocated.
static int pitched()
{
    const bindless::image_descriptor description({WIDTH, HEIGHT}, 1,
                                                 image_channel_type::unorm_int8);
    std::vector<uint8_t> values(TEXELS);
    size_t pitch;
    void *memory = bindless::pitched_alloc_device(&pitch, description, queue);

    for (int i = 0; i < TEXELS; i++)
        values[i] = i % 3 ? 0 : 255;
    queue.ext_oneapi_copy(values.data(), memory, description, pitch).wait();
    const auto image = bindless::create_image(
        memory, pitch, {addressing_mode::clamp, IN_TEXELS, filtering_mode::nearest}, description,
        queue);

    return count_wrong([=](int i) { return bindless::sample_image<float>(image, centre(i)); },
                       [](int i) { return i % TEXELS % 3 == 0; });
}

int main()
{
    const std::pair<const char *, int (*)()> cases[] = {
        {"fetch", fetch},
        {"sample", sample},
        {"sample_integers", sample_integers},
        {"fetch_sampled", fetch_sampled},
        {"fetch_sampled_integers", fetch_sampled_integers},
        {"store", store},
        {"arrays", arrays},
        {"table", table},
        {"levels", levels},
        {"pitched", pitched},
        {"narrow", narrow}};
    int total = 0;

    for (const auto &[name, run] : cases) {
        const int wrong = run();

        if (wrong)
            std::cout << name << ": " << wrong << '\n';
        total += wrong;
    }
    std::cout << total << " results are wrong\n";
}
