/** DJL's PyTorch engine: the device, number formats and weights. */
package dev.lethe.inference.torch;
