// Runs a behaviour tree whose leaves are goals for the planner. It exits 0 if the tree succeeds.

#include <behaviortree_cpp/bt_factory.h>

#include <csignal>
#include <rclcpp/rclcpp.hpp>
#include <rclcpp_action/rclcpp_action.hpp>
#include <strips_planner/action/achieve_goal.hpp>

using namespace std::chrono_literals;
using Action = strips_planner::action::AchieveGoal;
using Client = rclcpp_action::Client<Action>;

// A leaf that succeeds when its goal is seen to hold. Halting it cancels the goal.
class AchieveGoal : public BT::StatefulActionNode
{
public:
  AchieveGoal(const std::string & name, const BT::NodeConfig & config, rclcpp::Node::SharedPtr node, Client::SharedPtr client)
  : StatefulActionNode(name, config), node_(node), client_(client) {}

  static BT::PortsList providedPorts() { return {BT::InputPort<std::string>("goal", "A PDDL formula")}; }

  BT::NodeStatus onStart() override
  {
    Action::Goal goal;
    goal.goal = getInput<std::string>("goal").value();
    const auto accepted = client_->async_send_goal(goal);
    if (!arrives(accepted) || !(handle_ = accepted.get())) return BT::NodeStatus::FAILURE;
    result_ = client_->async_get_result(handle_);
    return BT::NodeStatus::RUNNING;
  }

  BT::NodeStatus onRunning() override
  {
    if (result_.wait_for(0s) != std::future_status::ready) {
      return client_->action_server_is_ready() ? BT::NodeStatus::RUNNING : BT::NodeStatus::FAILURE;
    }
    const auto result = result_.get().result;
    RCLCPP_INFO(node_->get_logger(), "%s", result->message.c_str());
    return result->code == Action::Result::SUCCEEDED ? BT::NodeStatus::SUCCESS : BT::NodeStatus::FAILURE;
  }

  // The result comes once every step has stopped.
  void onHalted() override
  {
    if (result_.wait_for(0s) == std::future_status::ready) return;
    client_->async_cancel_goal(handle_);
    if (!arrives(result_)) RCLCPP_ERROR(node_->get_logger(), "the stop is not confirmed");
  }

private:
  template <typename Future>
  bool arrives(const Future & future)
  {
    return rclcpp::spin_until_future_complete(node_, future, 30s) == rclcpp::FutureReturnCode::SUCCESS;
  }

  rclcpp::Node::SharedPtr node_;
  Client::SharedPtr client_;
  Client::GoalHandle::SharedPtr handle_;
  std::shared_future<Client::WrappedResult> result_;
};

// rclcpp's own handler would shut down before the goal could be canceled.
volatile std::sig_atomic_t interrupted = 0;

int main(int argc, char ** argv)
{
  rclcpp::init(argc, argv, {}, rclcpp::SignalHandlerOptions::None);
  for (int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { interrupted = 1; });
  const auto node = rclcpp::Node::make_shared("mission");
  const auto client = rclcpp_action::create_client<Action>(node, "achieve_goal");
  BT::BehaviorTreeFactory factory;
  factory.registerNodeType<AchieveGoal>("AchieveGoal", node, client);
  auto tree = factory.createTreeFromFile(node->declare_parameter<std::string>("tree"));

  while (!interrupted && !client->wait_for_action_server(1s)) {}
  auto status = BT::NodeStatus::RUNNING;
  while (!interrupted && (status = tree.tickOnce()) == BT::NodeStatus::RUNNING) {
    rclcpp::executors::SingleThreadedExecutor().spin_node_some(node);
    tree.sleep(50ms);
  }
  tree.haltTree();
  rclcpp::shutdown();
  return status != BT::NodeStatus::SUCCESS;
}
