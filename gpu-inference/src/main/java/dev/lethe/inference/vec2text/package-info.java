/** The two trained models of Vec2Text (Morris et al., arXiv:2310.06816). */
package dev.lethe.inference.vec2text;
