"""From landmarks in motion to a cell complex, and its persistence in eight directions."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from gudhi import SimplexTree
from scipy.spatial import Delaunay

from ennui.companions.topology.diagrams import persistent_entropy
from ennui.companions.topology.settings import DEFAULTS

ANGLES = range(0, 360, 45)  # degrees, from the image's x towards its y


class PrismComplex:
    """Triangles stacked over frames: an edge sweeps out a square, and a triangle a prism.

    GUDHI takes only simplices, so each prism is cut into three tetrahedra. A simplex enters with
    the smallest cell that holds it, which leaves the cell complex's persistence as it is.
    """

    def __init__(self, triangles: np.ndarray, landmarks: int, frames: int) -> None:
        low = np.sort(triangles, axis=1)
        prisms = np.hstack([low, low + landmarks])
        cut = np.vstack([prisms[:, [0, 1, 2, 5]], prisms[:, [0, 1, 4, 5]], prisms[:, [0, 3, 4, 5]]])
        tetrahedra = np.vstack([cut + landmarks * frame for frame in range(frames - 1)])
        self.landmarks, self.simplices = landmarks, list(_faces(tetrahedra))

    def persistence(self, heights: np.ndarray) -> list[np.ndarray]:
        """A diagram for each dimension, from each frame's heights. Infinite bars end at the top."""
        tree = SimplexTree()
        for simplices in self.simplices:
            frame, landmark = np.divmod(simplices, self.landmarks)
            corners = heights[frame[:, [0, -1], None], landmark[:, None, :]]
            tree.insert_batch(simplices.T, corners.max(axis=(1, 2)))
        tree.compute_persistence(homology_coeff_field=2)
        found = (tree.persistence_intervals_in_dimension(d).reshape(-1, 2) for d in range(3))
        return [diagram.clip(max=heights.max()) for diagram in found]


def _faces(tetrahedra: np.ndarray) -> Iterator[np.ndarray]:
    for size in range(1, 5):
        faces = [tetrahedra[:, list(chosen)] for chosen in combinations(range(4), size)]
        yield np.unique(np.vstack(faces), axis=0)


def key_frames(track: np.ndarray, count: int) -> np.ndarray:
    return track[np.linspace(0, len(track) - 1, count).round().astype(int)]


def diagrams(track: np.ndarray, frames: int = DEFAULTS.video.frames) -> list[np.ndarray]:
    """A persistence diagram for each direction. `track` is by frame, landmark and axis."""
    points = key_frames(track, frames)
    stack = PrismComplex(Delaunay(points[0]).simplices, points.shape[1], frames)
    directions = [(np.cos(angle), np.sin(angle)) for angle in np.radians(ANGLES)]
    return [np.vstack(stack.persistence(points @ direction)) for direction in directions]


def signature(track: np.ndarray, frames: int = DEFAULTS.video.frames) -> np.ndarray:
    """The persistent entropy in each of the eight directions."""
    return np.array([persistent_entropy(diagram) for diagram in diagrams(track, frames)])
