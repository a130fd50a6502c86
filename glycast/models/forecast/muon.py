"""The Muon optimiser, for a network whose weights have bounds."""

import torch
from torch import Tensor

from glycast.models.forecast.network import Network
from glycast.models.training import Adam

_MOMENTUM = 0.93
# Keller Jordan's quintic, which pushes every singular value towards 1 in five rounds.
_QUINTIC = (3.4445, -4.775, 2.0315)


class Muon(Adam):
    """Steps each hidden matrix along its orthogonalised momentum, and the rest with Adam.

    torch's own cannot leave out the weights that press on a bound, which here are many.
    """

    def __init__(self, network: Network, weight_decay: float) -> None:
        weights = dict(network.named_parameters())
        hidden = [name for name in network.bounds if "weight" in name and "head" not in name]
        self._hidden = [(weights.pop(name), network.bounds[name]) for name in hidden]
        self._momenta = [torch.zeros_like(matrix) for matrix, _ in self._hidden]
        super().__init__(list(weights.values()), weight_decay)

    def step(self, loss: Tensor, learning_rate: float) -> None:
        matrices = [matrix for matrix, _ in self._hidden]
        gradients = list(torch.autograd.grad(loss, matrices + self._weights))
        self._descend(gradients[len(matrices) :], learning_rate)
        for (matrix, bounds), momentum, gradient in zip(
            self._hidden, self._momenta, gradients, strict=False
        ):
            uphill = gradient.lerp(momentum.lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
            pressing = torch.where(uphill > 0, matrix <= bounds.lowest, matrix >= bounds.highest)
            # This scale makes the step about as large as Adam's, so that they share a rate.
            size = learning_rate * 0.2 * max(matrix.shape) ** 0.5
            matrix.data.mul_(1 - learning_rate * self._weight_decay)
            matrix.data.sub_(_orthogonalised(uphill * ~pressing), alpha=size)


def _orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = torch.addmm(matrix, square.addmm(square, square, beta=b, alpha=c), matrix, beta=a)
    return matrix
