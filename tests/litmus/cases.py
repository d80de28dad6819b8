"""The matrix of litmus tests, and the macros that make a kernel of each from the .cl files."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

SCOPES = ["sub_group", "work_group", "device", "all_svm_devices"]
MOST_ITEMS = 120  # so that a signed byte holds every number


@dataclass(frozen=True)
class Order:
    """How a test releases and acquires: with its atomics, or with fences beside relaxed ones."""

    load: str = "relaxed"
    store: str = "relaxed"
    update: str = "relaxed"
    release_fence: str = ""
    acquire_fence: str = ""


ORDERS = {
    "release_acquire": Order("acquire", "release", "acq_rel"),
    "acq_rel": Order("acq_rel", "acq_rel", "acq_rel"),
    "seq_cst": Order("seq_cst", "seq_cst", "seq_cst"),
    "fence_release_acquire": Order(release_fence="release", acquire_fence="acquire"),
    "fence_acq_rel": Order(release_fence="acq_rel", acquire_fence="acq_rel"),
    "fence_seq_cst": Order(release_fence="seq_cst", acquire_fence="seq_cst"),
    "relaxed": Order(),
    "barrier": Order(),  # the group's barriers have the test's scope
}
STRONG_ORDERS = list(ORDERS)[:6]


@dataclass(frozen=True)
class Format:
    channels: str
    channel_type: str
    pixel_bytes: int
    scale: int = 1  # the number that a channel holds for 1.0; 0 for integers


FORMATS = {
    "float": Format("RGBA", "FLOAT", 16),
    "half": Format("RG", "HALF_FLOAT", 4),
    "uint": Format("R", "UNSIGNED_INT32", 4, 0),
    "unorm": Format("RGBA", "UNORM_INT8", 4, 255),
    "snorm": Format("R", "SNORM_INT8", 1, 127),
    "bgra": Format("BGRA", "UNORM_INT8", 4, 255),
}

GLOBAL_PROLOGUE = "global int *data = words; global atomic_int *flags = atomics"
PROLOGUES = {
    "global": GLOBAL_PROLOGUE,
    # No compiler can tell which buffer these point to, so it sends stateless messages.
    "pointer": "global int *volatile hidden[] = {words, (global int *)atomics};"
               "int *data = hidden[0]; atomic_int *flags = (atomic_int *)hidden[1]",
    "local": f"local int data[{MOST_ITEMS + 1}]; local atomic_int flags[{MOST_ITEMS}];"
             "data[ME + 1] = 0; if (ME == 0) data[0] = 0; atomic_init(flags + ME, 0);"
             "barrier(CLK_LOCAL_MEM_FENCE)",
}


@dataclass(frozen=True)
class Case:
    test: str
    scope: str
    order: str
    memory: str  # one of PROLOGUES, or of FORMATS

    def name(self) -> str:
        return f"{self.test}__{self.scope}__{self.order}__{self.memory}"

    def is_image(self) -> bool:
        return self.memory in FORMATS

    def shape(self) -> tuple[int, int]:
        """The number of groups and their size: as much as the scope reaches."""
        if self.scope == "sub_group":
            return 1, 8
        return (1, 72) if self.scope in ("work_item", "work_group") else (3, 40)

    def fence(self, order: str) -> str:
        flags = "CLK_LOCAL_MEM_FENCE" if self.memory == "local" else "CLK_GLOBAL_MEM_FENCE"
        flags += " | CLK_IMAGE_MEM_FENCE" * self.is_image()
        return order and f"atomic_work_item_fence({flags}, memory_order_{order}, SCOPE)"

    def pixel_macros(self) -> dict[str, str]:
        if scale := FORMATS[self.memory].scale:
            return {"READ(i)": f"(int)(read_imagef(image, (int2)(i, 0)).x * {scale} + 0.5f)",
                    "WRITE(i, v)": f"write_imagef(image, (int2)(i, 0), (float4)(v) / {scale})"}
        return {"READ(i)": "(int)read_imageui(image, (int2)(i, 0)).x",
                "WRITE(i, v)": "write_imageui(image, (int2)(i, 0), (uint4)(v))"}

    def macros(self) -> dict[str, str]:
        order = ORDERS[self.order]
        load, store = "atomic_load_explicit(p", "atomic_store_explicit(p, v"
        if order.load == "acq_rel":  # which only an update may be
            load, store = "atomic_fetch_add_explicit(p, 0", "atomic_exchange_explicit(p, v"
        barrier_scope = "SCOPE" if self.order == "barrier" else "memory_scope_work_group"
        return {
            self.test.upper(): "",
            "NAME": self.name(),
            "SCOPE": f"memory_scope_{self.scope}",
            "PROLOGUE": PROLOGUES.get(self.memory, GLOBAL_PROLOGUE),
            "LOAD(p)": f"{load}, memory_order_{order.load}, SCOPE)",
            "STORE(p, v)": f"{store}, memory_order_{order.store}, SCOPE)",
            "LOCK_ORDER": f"memory_order_{order.load}",
            "UPDATE_ORDER": f"memory_order_{order.update}",
            "BEFORE_RELEASING": self.fence(order.release_fence),
            "AFTER_ACQUIRING": self.fence(order.acquire_fence),
            "GROUP_BARRIER":
                f"work_group_barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, {barrier_scope})",
        } | (self.pixel_macros() if self.is_image() else {})


# Neighbours in number are in one group, or with `alternates` in different ones.
PREAMBLE = """
#define PARAMETERS global int *seen, global int *words, global atomic_int *atomics, int alternates
#define NUMBER(item) (int)(alternates ? (item) * get_num_groups(0) + get_group_id(0) \\
                                      : get_group_id(0) * get_local_size(0) + (item))
#define ME NUMBER(get_local_id(0))
#define EVERYONE (int)get_global_size(0)
"""


def source_of(cases: list[Case]) -> str:
    parts = [PREAMBLE]
    for case in cases:
        macros = case.macros()
        parts += [f"#define {name} {text}" for name, text in macros.items()]
        parts.append(Path(__file__).with_name("images.cl" if case.is_image() else "buffers.cl")
                     .read_text())
        parts += [f"#undef {name.partition('(')[0]}" for name in macros]
    return "\n".join(parts)


def all_cases() -> list[Case]:
    handing_on = ["message_passing", "spin_lock", "last_item"]
    rows = [
        (handing_on, SCOPES, STRONG_ORDERS, ["global"]),
        (handing_on, ["device"], STRONG_ORDERS, ["pointer"]),
        (handing_on, SCOPES[:2], STRONG_ORDERS, ["local"]),
        (["last_group"], SCOPES[1:], [*STRONG_ORDERS, "barrier"], ["global"]),
        (["store_buffering"], SCOPES, ["seq_cst", "fence_seq_cst"], ["global"]),
        (["coherence"], SCOPES, ["relaxed"], ["global", "pointer"]),
        (["prompt_store"], SCOPES, ["relaxed"], ["global"]),
        (["volatile_lock"], ["device"], ["relaxed"], ["global"]),
        (["image_read_back"], ["work_item"], ["acq_rel"], list(FORMATS)),
        (["image_read_back"], ["work_item", *SCOPES], ["seq_cst"], ["float"]),
        (["image_barrier"], SCOPES[1:3], ["barrier"], ["float", "bgra"]),
        (["image_passing"], SCOPES[:3], STRONG_ORDERS[3:], ["float"]),
        (["image_passing"], ["device"], ["fence_acq_rel"], list(FORMATS)[1:]),
    ]
    return [Case(*fields) for row in rows for fields in product(*row)]
