"""A real ONNX encoder, small enough to build in a test: each word has a fixed random vector."""

import numpy as np


def write_encoder(folder, words, dimensions=16, file="onnx/model.onnx", seed=0):
    import onnx
    from onnx import TensorProto, helper, numpy_helper
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    vocabulary = {word: index for index, word in enumerate(["[UNK]", "[CLS]", *sorted(set(words))])}
    table = np.random.default_rng(seed).normal(size=(len(vocabulary), dimensions)).astype(np.float32)
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["last_hidden_state"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["batch", "tokens"])],
        [helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, ["batch", "tokens", dimensions])],
        [numpy_helper.from_array(table, "table")],
    )
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / file)

    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(single=[{"ids": [1]}, {"seq": "A"}])
    tokenizer.save(str(folder / "tokenizer.json"))
    return {word: table[index] for word, index in vocabulary.items()}
