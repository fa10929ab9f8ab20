"""How far the posts and the pre-training corpus lie in the same region of the encoder's space."""

import numpy as np
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from sentimill.pipeline.store import Array

NEIGHBOURS, MOST_POSTS = 10, 2000


def overlap(first: Array, second: Array) -> float:
    """1 where the two cannot be told apart, 0 where they lie apart. Rows must come in random order.

    In an even mix of both, it is the share of a post's nearest neighbours that come from the other corpus,
    over the share that chance would give. It is taken in the full space, since t-SNE distorts distances.
    """
    size = min(len(first), len(second), MOST_POSTS)
    mix = np.concatenate([first[:size], second[:size]]).astype(np.float32)
    is_second = np.arange(2 * size) >= size
    near = NearestNeighbors(n_neighbors=min(NEIGHBOURS, 2 * size - 1)).fit(mix).kneighbors(return_distance=False)
    crossing = np.mean(is_second[near] != is_second[:, None])
    return min(1.0, float(crossing * (2 * size - 1) / size))


def plane(corpora: list[Array], seed: int) -> list[Array]:
    """Each corpus's points, [n, 2], in one t-SNE map of them all."""
    mix = np.concatenate(corpora).astype(np.float32)
    # A random start, as the usual one divides by zero where all posts are alike.
    tsne = TSNE(perplexity=min(30, (len(mix) - 1) / 3), max_iter=500, init="random", angle=0.7, random_state=seed)
    return np.split(tsne.fit_transform(mix), np.cumsum([len(corpus) for corpus in corpora])[:-1])
