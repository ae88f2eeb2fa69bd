; libnvvm reads a byte for each lane of a vector of bits.

; REFUSED: libnvvm cannot compile

define ptx_kernel void @k(ptr %in, ptr %out) {
  %bits = load <8 x i1>, ptr %in
  %bytes = sext <8 x i1> %bits to <8 x i8>
  store <8 x i8> %bytes, ptr %out
  ret void
}
