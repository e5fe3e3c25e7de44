// TODO: double each element.
extern "C" void twice(const float *in, float *out, int n) {}
