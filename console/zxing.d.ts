// What the module qr compiles into web/zxing.js.
declare function zxingWrite(text: string): string[];
declare function zxingRead(grey: Int8Array, width: number, height: number): string[];
