"""The columns of an operation that follow from the rest of its row, unless the row states them."""

from .operations import Operation
from .syntax import TableError

# The enumerators of isa::Update, by the word that mnemonics have for each.
UPDATES = {
    "swap": "swap", "storexchg": "swap", "cmpswap": "compare_swap", "cmpstore": "compare_swap",
    "cmpst": "compare_store", "condxchg32": "swap_if_marked", "add": "add", "sub": "subtract",
    "rsub": "subtract_from", "csub": "subtract_to_zero", "cond_sub": "subtract_if_enough",
    "inc": "increment", "dec": "decrement", "wrap": "wrap", "min": "min", "max": "max",
    "min_num": "min_number", "max_num": "max_number", "and": "bit_and", "or": "bit_or",
    "xor": "bit_xor", "mskor": "mask_or", "ordered_add": "ordered_add",
    "barrier_arrive": "barrier_arrive",
}
CLASS_OF_FLOW = {
    "branch": "branch", "join": "branch", "jump": "jump", "relative_jump": "jump", "call": "jump",
}
CLASS_OF_UNIT = {"smem": "scalar", "lds": "lds", "matrix": "matrix", "valu": "valu"}


def atomic_update(operation: Operation) -> tuple[str, str] | None:
    """The update and its type: `pk_add_f16` is add and pk_f16."""
    spelt = operation.access.update if operation.access else operation.attributes.last("update")
    if not spelt:
        return None
    word, _, value_type = spelt.removeprefix("pk_").rpartition("_")
    if word not in UPDATES:
        raise TableError(f"{operation.name}: unknown atomic update '{spelt}'")
    return UPDATES[word], f"pk_{value_type}" if spelt.startswith("pk_") else value_type


def direction(operation: Operation) -> str:
    attributes = operation.attributes
    if operation.access:
        return operation.access.kind
    if "update" in attributes:
        return "atomic"
    if attributes.last("unit") != "vmem" or "cache" in attributes:
        return attributes.last("access", "none")
    return attributes.last("access", "load" if operation.signature.results else "store")


def counter_class(operation: Operation) -> str:
    attributes = operation.attributes
    if "counts" in attributes:
        return attributes.last("counts")
    if "flow" in attributes and attributes.last("unit") == "control":
        return CLASS_OF_FLOW.get(attributes.last("flow"), "none")
    if "barrier" in attributes:
        if "scc" in operation.implicit("defs"):
            return "barrier_answer"
        role = attributes.last("barrier")
        return f"barrier_{role}" if role in ("signal", "wait") else "none"
    if "transcendental" in attributes:
        return "transcendental"
    if attributes.last("unit") != "vmem":
        return CLASS_OF_UNIT.get(attributes.last("unit"), "none")
    way = direction(operation)
    if attributes.last("space") == "flat" and way != "none":
        return "flat_store" if way == "store" else "flat_load"
    return "returning_atomic" if way == "atomic" else way
