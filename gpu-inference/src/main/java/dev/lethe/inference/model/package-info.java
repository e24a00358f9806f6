/** Tokenizers and transformers, written as tensor operations. */
package dev.lethe.inference.model;
