"""SigLIP 2's two towers as OpenVINO graphs, built straight from their weights.

The linear layers run in int8 after SmoothQuant (Xiao et al., 2023), and the picture tower merges
similar tokens as it goes (ToMe; Bolya et al., 2023).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sightword.arrays import Array, Floats, quantise
from sightword.vision.recipe import WIDTH
from sightword.vision.runtime import ops, ov

Node = Any  # openvino.Node

HEADS = 12
HEAD_WIDTH = WIDTH // HEADS
LAYERS = 12
PATCH = 16
NORM_EPSILON = 1e-6
# How much of a channel's spread moves from the activations into the weights.
SMOOTHING = 0.7


def _floats(values: Any) -> Node:
    return ops.constant(np.asarray(values, np.float32))


def _ints(values: Any) -> Node:
    return ops.constant(np.asarray(values, np.int64))


def _reshape(x: Node, *shape: int) -> Node:
    """Reshape, where 0 keeps a dimension and -1 takes the rest."""
    return ops.reshape(x, _ints(shape), True)


def _standardise(x: Node) -> Node:
    return ops.mvn(x, _ints([-1]), True, NORM_EPSILON, "inside_sqrt")


def _dense(x: Node, weight: Floats, bias: Floats) -> Node:
    return ops.add(ops.matmul(x, _floats(weight), False, True), _floats(bias))


def _dense_int8(x: Node, ranges: Floats, weight: Floats, bias: Floats) -> Node:
    """The pattern that OpenVINO fuses into one uint8 x int8 product."""
    low, high = min(ranges[0].min(), 0), max(ranges[1].max(), 0)
    step = (high - low) / 255
    start = np.rint(low / step) * step  # zero must fall on a step
    limits = [_floats(start), _floats(start + 255 * step)]
    values, scales = quantise(weight)
    restored = ops.multiply(ops.convert(ops.constant(values), "f32"), _floats(scales))
    product = ops.matmul(ops.fake_quantize(x, *limits, *limits, 256), restored, False, True)
    # Give back what rounding the weights takes from the average output.
    return ops.add(product, _floats(bias + (weight - values * scales) @ ranges[2]))


def _smoothing(ranges: Floats, weight: Floats) -> Floats:
    spread = np.abs(ranges).max(axis=0)
    # A channel that was quiet on the sample may not be on other pictures.
    spread = np.maximum(spread, np.median(spread))
    largest = np.maximum(np.abs(weight).max(axis=0), 1e-5)
    return spread**SMOOTHING / largest ** (1 - SMOOTHING)


class TowerGraph:
    """Builds one tower.

    `ranges` holds, for each linear layer, the least, greatest and mean value of each input
    channel, shaped (3, channels). With it the layers are int8. Without it they are float, and
    `probes` collects their inputs, so that the ranges can be measured.
    """

    def __init__(self, weights: Mapping[str, Array], ranges: Mapping[str, Array] | None) -> None:
        self._weights = weights
        self._ranges = ranges
        self.probes: dict[str, Node] = {}

    def pictures(self, side: int, merges: Mapping[int, int]) -> Node:
        """uint8 pixels (batch, side, side, 3) -> embeddings (batch, 768).

        `merges` says how many tokens to merge away after the attention of which layer.
        """
        pixels = ops.parameter([-1, side, side, 3], np.uint8)
        grid = side // PATCH
        patches = _reshape(pixels, 0, grid, PATCH, grid, PATCH * 3)
        patches = _reshape(ops.transpose(patches, _ints([0, 1, 3, 2, 4])), 0, grid * grid, WIDTH)
        weight, bias = self._pair("embeddings.patch_embedding")
        weight = weight.transpose(0, 2, 3, 1).reshape(WIDTH, -1)
        # The model wants pixels from -1 to 1; that scaling is folded into the weights.
        offset = bias - weight.sum(axis=1) + self._weights["embeddings.position_embedding.weight"]
        x = _dense(ops.convert(patches, "f32"), weight / 127.5, offset)

        x, sizes = self._layers(x, merges)
        x = self._pool(self._norm(x, "post_layernorm"), sizes)
        return ov.Model([x], [pixels], "pictures")

    def texts(self) -> Node:
        """Token vectors (batch, 64, 768) -> embeddings (batch, 768)."""
        positions = self._weights["embeddings.position_embedding.weight"]
        tokens = ops.parameter([-1, *positions.shape], np.float32)
        x, _ = self._layers(ops.add(tokens, _floats(positions)), {})
        last = self._norm(ops.gather(x, _ints(-1), _ints(1)), "final_layer_norm")
        return ov.Model([_dense(last, *self._pair("head"))], [tokens], "texts")

    def _layers(self, x: Node, merges: Mapping[int, int]) -> tuple[Node, Node]:
        sizes = None  # how many patches each token stands for, once some have merged
        for number in range(LAYERS):
            layer = f"encoder.layers.{number}."
            attended, keys = self._attend(x, sizes, layer)
            x = ops.add(x, attended)
            if number in merges:
                x, sizes = _merge(x, sizes, keys, merges[number])
            inner = self._normed_linear(x, layer + "layer_norm2", *self._pair(layer + "mlp.fc1"))
            x = ops.add(x, self._linear(ops.gelu(inner, "tanh"), layer + "mlp.fc2"))
        return x, sizes

    def _attend(self, x: Node, sizes: Node, layer: str) -> tuple[Node, Node]:
        pairs = [self._pair(f"{layer}self_attn.{part}_proj") for part in "qkv"]
        weight, bias = (np.concatenate(tensors) for tensors in zip(*pairs, strict=True))
        fused = self._normed_linear(x, layer + "layer_norm1", weight, bias)
        queries, keys, values = (
            ops.transpose(_reshape(part, 0, 0, HEADS, HEAD_WIDTH), _ints([0, 2, 1, 3]))
            for part in ops.split(fused, _ints(2), 3).outputs()
        )
        scores = ops.multiply(ops.matmul(queries, keys, False, True), _floats(HEAD_WIDTH**-0.5))
        if sizes is not None:  # a token that stands for n draws n times the attention
            scores = ops.add(scores, _reshape(ops.log(sizes), 0, 1, 1, -1))
        mixed = ops.matmul(ops.softmax(scores, 3), values, False, False)
        mixed = _reshape(ops.transpose(mixed, _ints([0, 2, 1, 3])), 0, 0, WIDTH)
        return self._linear(mixed, layer + "self_attn.out_proj"), keys

    def _pool(self, x: Node, sizes: Node) -> Node:
        """Attention pooling. Its one query is constant, so no token needs a key or a value."""
        to_query, to_key, to_value = np.split(self._weights["head.attention.in_proj_weight"], 3)
        query_bias, _, value_bias = np.split(self._weights["head.attention.in_proj_bias"], 3)
        query = to_query @ self._weights["head.probe"].ravel() + query_bias
        by_head = (HEADS, HEAD_WIDTH, WIDTH)
        to_score = np.einsum("hd,hdw->hw", query.reshape(HEADS, -1), to_key.reshape(by_head))
        scores = ops.matmul(x, _floats(to_score * HEAD_WIDTH**-0.5), False, True)
        if sizes is not None:
            scores = ops.add(scores, ops.log(sizes))
        pooled = _reshape(ops.matmul(ops.softmax(scores, 1), x, True, False), 0, HEADS, 1, WIDTH)
        values = ops.matmul(pooled, _floats(to_value.reshape(by_head)), False, True)
        values = ops.add(_reshape(values, 0, WIDTH), _floats(value_bias))
        x = _dense(values, *self._pair("head.attention.out_proj"))
        inner = _dense(self._norm(x, "head.layernorm"), *self._pair("head.mlp.fc1"))
        return ops.add(x, _dense(ops.gelu(inner, "tanh"), *self._pair("head.mlp.fc2")))

    def _pair(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _norm(self, x: Node, name: str) -> Node:
        return _affine(_standardise(x), *self._pair(name))

    def _normed_linear(self, x: Node, norm: str, weight: Floats, bias: Floats) -> Node:
        """A layer norm and a linear layer. In int8 the norm also centres and evens out channels."""
        if self._ranges is None:
            self.probes[norm] = self._norm(x, norm)
            return _dense(self.probes[norm], weight, bias)
        centre = self._ranges[norm][:2].mean(axis=0)
        ranges = self._ranges[norm] - centre
        scale = _smoothing(ranges, weight)
        gain, shift = self._pair(norm)
        x = _affine(_standardise(x), gain / scale, (shift - centre) / scale)
        return _dense_int8(x, ranges / scale, weight * scale, bias + weight @ centre)

    def _linear(self, x: Node, name: str) -> Node:
        weight, bias = self._pair(name)
        if self._ranges is None:
            self.probes[name] = x
            return _dense(x, weight, bias)
        ranges = self._ranges[name]
        scale = _smoothing(ranges, weight)
        x = ops.multiply(x, _floats(1 / scale))
        return _dense_int8(x, ranges / scale, weight * scale, bias)


def _affine(x: Node, gain: Floats, shift: Floats) -> Node:
    return ops.add(ops.multiply(x, _floats(gain)), _floats(shift))


def _merge(x: Node, sizes: Node, keys: Node, count: int) -> tuple[Node, Node]:
    """Average the `count` even tokens that are most like an odd one into that odd token."""
    total = x.get_output_partial_shape(0)[1].get_length()
    even, odd = np.arange(0, total, 2), np.arange(1, total, 2)
    looks = ops.reduce_mean(keys, _ints([1]), False)
    looks = ops.normalize_l2(looks, _ints([2]), 1e-12, "add")
    halves = (ops.gather(looks, _ints(half), _ints(1)) for half in (even, odd))
    likeness, partner = ops.topk(ops.matmul(*halves, False, True), 1, 2, "max", "value").outputs()
    order = ops.topk(_reshape(likeness, 0, len(even)), len(even), 1, "max", "value").output(1)
    merged, kept = ops.variadic_split(order, _ints(1), _ints([count, len(even) - count])).outputs()

    def pick(source: Node, indices: Node) -> Node:
        return ops.gather(source, indices, _ints(1), 1)

    # The merge is one product with a matrix of ones and zeros: new tokens by old tokens.
    identity = np.eye(total)
    targets = pick(_reshape(partner, 0, len(even)), merged)
    into = ops.gather(_floats(np.eye(len(odd))), targets, _ints(0))
    sources, survivors = (ops.gather(_floats(identity[even]), i, _ints(0)) for i in (merged, kept))
    receivers = ops.add(ops.matmul(into, sources, True, False), _floats(identity[odd]))
    members = ops.concat([survivors, receivers], 1)
    if sizes is not None:
        members = ops.multiply(members, _reshape(sizes, 0, 1, total))
    sizes = ops.reduce_sum(members, _ints([2]), True)
    return ops.matmul(ops.divide(members, sizes), x, False, False), sizes
