/**
 * QR codes for the web pages. Safari cannot read one by itself, so TeaVM compiles ZXing to {@code
 * web/zxing.js}, which keeps Node out of the build. Only its test runs on a JVM.
 */
package dev.lethe.qr;
