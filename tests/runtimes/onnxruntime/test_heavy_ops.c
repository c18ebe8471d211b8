#include "testing.h"

#include "map/op_names.h"

static void check(const char *const *ops, size_t count, bool is_heavy) {
    for (size_t i = 0; i < count; i++)
        if (dhi_traits_of(ops[i]).is_heavy != is_heavy)
            fail_msg("%s is misjudged", ops[i]);
}

static void layers_are_heavy_in_every_spelling(void **state) {
    (void)state;
    static const char *const ops[] = {"aten.addmm.default",
                                      "aten.linear",
                                      "aten::bmm.out",
                                      "aten.conv2d",
                                      "aten._weight_int8pack_mm",
                                      "aten.scaled_dot_product_attention",
                                      "aten.gru.input",
                                      "llama.custom_sdpa",
                                      "cortex_m.quantized_linear",
                                      "MatMulNBits",
                                      "QLinearConv",
                                      "QGemm",
                                      "ConvTranspose",
                                      "LSTM",
                                      "FULLY_CONNECTED",
                                      "DEPTHWISE_CONV_2D",
                                      "BATCH_MATMUL",
                                      "UNIDIRECTIONAL_SEQUENCE_RNN"};
    check(ops, COUNT(ops), true);
}

static void ops_with_similar_names_are_not(void **state) {
    (void)state;
    static const char *const ops[] = {"QLinearAdd",
                                      "DynamicQuantizeLinear",
                                      "aten.upsample_bilinear2d.vec",
                                      "RESIZE_BILINEAR",
                                      "prims.convert_element_type",
                                      "quantized.linear_prepack",
                                      "aten.mul",
                                      NULL};
    check(ops, COUNT(ops), false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layers_are_heavy_in_every_spelling),
        cmocka_unit_test(ops_with_similar_names_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
