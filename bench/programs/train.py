"""Trains a small classifier with PyTorch's default threads. Usage: train.py STEPS."""

import sys

import torch
from torch import nn

torch.manual_seed(0)
inputs, labels = torch.randn(256, 784), torch.randint(10, (256,))
model = nn.Sequential(nn.Linear(784, 512), nn.ReLU(), nn.Linear(512, 10))
for _ in range(int(sys.argv[1])):
    model.zero_grad()
    nn.functional.cross_entropy(model(inputs), labels).backward()
    with torch.no_grad():  # torch.optim would double the start-up time
        for weights in model.parameters():
            weights -= 0.01 * weights.grad
