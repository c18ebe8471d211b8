// Runs a seeded random network on Arm NN's reference backend, and writes its profile and graph.
//
//   run_network SEED LAYERS PREFIX [fp16|debug]   writes PREFIX.json, PREFIX.log and PREFIX.dot
//
// PREFIX.txt gets the name of each layer in the order that it ran, where the mode is `debug`:
// Arm NN then calls back after every layer, which is a witness that owes nothing to the graph's
// DOT.
#include <armnn/ArmNN.hpp>

#include <algorithm>
#include <fstream>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace {

using armnn::IConnectableLayer;

constexpr unsigned side = 4;
constexpr unsigned elements = side * side * side;

armnn::TensorInfo floats(const armnn::TensorShape &shape) {
    return {shape, armnn::DataType::Float32};
}

// Every step keeps the tensor's shape, so that any result can feed any later step.
class Builder {
  public:
    explicit Builder(unsigned seed) : random(seed) {
        results.push_back(link(network->AddInputLayer(0, "image"), {}));
    }

    void add_step() {
        IConnectableLayer *x = pick();
        switch (random() % 12) {
        case 0:
        case 1:
            return keep(convolution(x));
        case 2:
            return keep(link(network->AddAdditionLayer(name("add")), {x, pick()}));
        case 3:
            return keep(scale(x));
        case 4:
            return keep(requantise(x));
        case 5:
            return keep(link(network->AddFloorLayer(name("floor")), {x}));
        case 6:
            return keep(link(network->AddSoftmaxLayer({}, name("softmax")), {x}));
        case 7:
            return keep(link(network->AddLogSoftmaxLayer({}, name("log_softmax")), {x}));
        case 8:
            return keep(link(network->AddTransposeLayer({{0, 2, 1, 3}}, name("transpose")), {x}));
        case 9:
            return keep(link(network->AddElementwiseUnaryLayer({}, name("abs")), {x}));
        case 10:
            return keep(link(network->AddPermuteLayer({{0, 3, 1, 2}}, name("permute")), {x}));
        default:
            return keep(link(network->AddActivationLayer({}, name("sigmoid")), {x}));
        }
    }

    // Gives every unread result an output, and returns how many there are.
    int add_outputs() {
        int count = 0;
        for (IConnectableLayer *layer : results)
            if (layer->GetOutputSlot(0).GetNumConnections() == 0)
                layer->GetOutputSlot(0).Connect(network->AddOutputLayer(count++)->GetInputSlot(0));
        return count;
    }

    armnn::INetworkPtr network = armnn::INetwork::Create();
    armnn::TensorInfo tensor = floats({1, side, side, side});
    std::vector<float> values = std::vector<float>(elements, 0.5F);
    std::map<uint64_t, std::string> names;

  private:
    const char *name(const char *type) {
        latest = "block" + std::to_string(results.size()) + "/" + type;
        return latest.c_str();
    }

    IConnectableLayer *pick() {
        return results[results.size() - 1 - random() % std::min<size_t>(results.size(), 3)];
    }

    void keep(IConnectableLayer *layer) {
        results.push_back(layer);
    }

    IConnectableLayer *link(IConnectableLayer *layer,
                            const std::vector<IConnectableLayer *> &inputs) {
        for (unsigned i = 0; i < inputs.size(); i++)
            inputs[i]->GetOutputSlot(0).Connect(layer->GetInputSlot(i));
        layer->GetOutputSlot(0).SetTensorInfo(tensor);
        names[layer->GetGuid()] = layer->GetName();
        return layer;
    }

    IConnectableLayer *scale(IConnectableLayer *x) {
        IConnectableLayer *factor =
            link(network->AddConstantLayer({tensor, values}, name("factor")), {});
        return link(network->AddMultiplicationLayer(name("scale")), {x, factor});
    }

    IConnectableLayer *convolution(IConnectableLayer *x) {
        armnn::Convolution2dDescriptor descriptor;
        descriptor.m_StrideX = descriptor.m_StrideY = 1;
        descriptor.m_DataLayout = armnn::DataLayout::NHWC;
        armnn::ConstTensor weights(floats({side, 1, 1, side}), values.data());
        return link(network->AddConvolution2dLayer(descriptor, weights, armnn::EmptyOptional(),
                                                   name("conv")),
                    {x});
    }

    IConnectableLayer *requantise(IConnectableLayer *x) {
        IConnectableLayer *narrow = link(network->AddQuantizeLayer(name("quantize")), {x});
        narrow->GetOutputSlot(0).SetTensorInfo(
            {tensor.GetShape(), armnn::DataType::QAsymmU8, 1.0F / 256, 0});
        return link(network->AddDequantizeLayer(name("dequantize")), {narrow});
    }

    std::minstd_rand random;
    std::vector<IConnectableLayer *> results;
    std::string latest;
};

bool infer(armnn::IRuntime &runtime, armnn::NetworkId id, const Builder &builder, int outputs) {
    std::vector<float> result(elements);
    armnn::OutputTensors tensors;
    for (int i = 0; i < outputs; i++)
        tensors.emplace_back(i, armnn::Tensor(runtime.GetOutputTensorInfo(id, i), result.data()));
    armnn::InputTensors inputs{{0, armnn::ConstTensor(builder.tensor, builder.values)}};
    return runtime.EnqueueWorkload(id, inputs, tensors) == armnn::Status::Success;
}

} // namespace

int main(int argc, char **argv) {
    if (argc < 4)
        return 2;
    const std::string prefix = argv[3];
    const std::string mode = argc > 4 ? argv[4] : "";
    armnn::IRuntimePtr runtime = armnn::IRuntime::Create({});
    Builder builder(std::stoul(argv[1]));
    for (int left = std::stoi(argv[2]); left > 0; left--)
        builder.add_step();
    int outputs = builder.add_outputs();

    armnn::IOptimizedNetworkPtr optimised =
        armnn::Optimize(*builder.network, {armnn::Compute::CpuRef}, runtime->GetDeviceSpec(),
                        armnn::OptimizerOptions(mode == "fp16", mode == "debug"));
    std::ofstream dot(prefix + ".dot");
    optimised->SerializeToDot(dot);
    armnn::NetworkId id = 0;
    if (runtime->LoadNetwork(id, std::move(optimised)) != armnn::Status::Success)
        return 1;

    std::ofstream witness;
    if (mode == "debug")
        witness.open(prefix + ".txt");
    runtime->RegisterDebugCallback(id,
                                   [&](armnn::LayerGuid guid, unsigned, armnn::ITensorHandle *) {
                                       witness << builder.names[guid] << '\n';
                                   });
    runtime->GetProfiler(id)->EnableProfiling(true);
    if (!infer(*runtime, id, builder, outputs))
        return 1;
    witness.close();
    if (!infer(*runtime, id, builder, outputs))
        return 1;

    std::ofstream json(prefix + ".json");
    runtime->GetProfiler(id)->Print(json);
    std::ofstream log(prefix + ".log");
    runtime->GetProfiler(id)->AnalyzeEventsAndWriteResults(log);
    return json && log && dot ? 0 : 1;
}
