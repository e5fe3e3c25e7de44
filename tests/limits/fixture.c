#include "fixture.h"

void write_lab(int elements) {
    scratch_write(
        LAB "/lab.json",
        "{\"version\": 1, \"id\": \"1-twice\", \"title\": \"Twice\", \"file\": \"twice.cu\",\n"
        " \"entry_points\": [\"void twice(const float *in, float *out, int n)\"],\n"
        " \"checks\": [{\"id\": \"result\", \"title\": \"Doubles\", \"points\": 1}]}\n");
    scratch_write(
        LAB "/check.c",
        xformat("#include \"grade/check.h\"\n"
                "static void twice(const Argument *arguments, Expected *expected) {\n"
                "    for (size_t i = 0; i < expected->count; i++)\n"
                "        expected->values[i] = 2 * arguments[0].floats[i];\n"
                "}\n"
                "void check_lab(Checker *checker) {\n"
                "    int n = %d;\n"
                "    check_begin(checker, \"result\");\n"
                "    check_call(checker, &(Call){.function = \"twice\", .reference = twice,\n"
                "        .arguments = {vector(\"in\", ROLE_INPUT, n), vector(\"out\", ROLE_RESULT, "
                "n),\n"
                "                      number(\"n\", TYPE_INT, n)}});\n"
                "}\n",
                elements));
}

const char *write_submission(const char *definitions, const char *statements) {
    return scratch_write(
        LAB "/twice.cu",
        xformat("%s\n"
                "__global__ void nothing() {}\n"
                "__global__ void kernel(float *x, int n) {\n"
                "    for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)\n"
                "        x[i] *= 2;\n"
                "}\n"
                "extern \"C\" void twice(const float *in, float *out, int n) {\n"
                "    float *x;\n"
                "    cudaMalloc(&x, 1 << 20);\n"
                "    %s\n"
                "    cudaMemcpy(x, in, n * sizeof(float), cudaMemcpyHostToDevice);\n"
                "    kernel<<<4, 256>>>(x, n);\n"
                "    cudaMemcpy(out, x, n * sizeof(float), cudaMemcpyDeviceToHost);\n"
                "    cudaFree(x);\n"
                "}\n",
                definitions, statements));
}
