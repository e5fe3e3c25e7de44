// Right and wrong ways to define `extern "C" void NAME(const float *x, size_t n)`.
typedef float Real;

extern "C" void exact(const float *x, size_t n) {}
extern "C" void requalified(Real *__restrict__ const values, const unsigned long long) {}
extern "C" void declared_first(const float x[], size_t n);
void declared_first(const float x[], size_t n) {} // defined
namespace course {
extern "C" void in_namespace(const float *x, size_t n) {}
} // namespace course
void overloaded(int) {}
extern "C" void overloaded(const float *x, size_t n) {} // with C linkage

void mangled(const float *x, size_t n) {}
static void local(const float *x, size_t n) {}
extern "C" inline void inlined(const float *x, size_t n) {}
extern "C" void doubles(const double *x, size_t n) {}
extern "C" void narrow(const float *x, int n) {}
extern "C" void by_reference(const float *x, size_t &n) {}
extern "C" __global__ void kernel(const float *x, size_t n) {}
extern "C" void vectorScale(const float *x, size_t n) {}
extern "C" void promised(const float *x, size_t n);

int main(int argc, char **argv) {
    return argc;
}
