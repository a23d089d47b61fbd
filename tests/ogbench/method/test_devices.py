"""Networks beside a GPU that cannot be used, and on one that can."""

import pytest
import torch
from sklearn.datasets import make_blobs

from omni_nb.ogbench import MLPClassifier
from omni_nb.ogbench.experiments.design import device_and_jobs
from omni_nb.ogbench.method.training import macro_f1


def test_a_network_on_the_cpu_never_starts_a_gpu(monkeypatch):
    def old_driver(*_):
        raise RuntimeError("The NVIDIA driver on your system is too old")

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_rng_state", old_driver)
    values, labels = make_blobs(20, n_features=4, centers=2, random_state=0)
    before = torch.get_rng_state()
    model = MLPClassifier(epochs=1)
    assert model._seconds_to_fit(values, labels) > 0 and len(model.fit(values, labels).predict(values)) == 20
    assert torch.equal(torch.get_rng_state(), before)


def test_scores_need_no_float64_on_the_device():
    class OnApplesGpu(torch.Tensor):
        def double(self):
            raise TypeError("Cannot convert a MPS Tensor to float64")

        def cpu(self):
            return self.as_subclass(torch.Tensor)

    labels = torch.tensor([0, 1, 1]).as_subclass(OnApplesGpu)
    assert macro_f1(labels, labels) == 1


@pytest.mark.parametrize("device, jobs, used", [("cpu", 0, 0), ("cuda", 0, 1), ("cuda:1", 0, 1), ("cuda", 4, 4)])
def test_a_gpu_gets_one_process_unless_more_are_asked_for(device, jobs, used):
    assert device_and_jobs(device, jobs) == (device, used)
